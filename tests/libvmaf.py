"""libvmaf on files, with FFmpeg reading and pairing the frames, as on its command line."""

import json

import av
import numpy as np


def write_y4m(path, frames):
    """`frames` is (count, 3, height, width) of 10 bits."""
    with path.open("wb") as file:
        file.write(f"YUV4MPEG2 W{frames.shape[3]} H{frames.shape[2]} F25:1 C444p10\n".encode())
        for frame in frames:
            file.writelines((b"FRAME\n", frame.astype("<u2").tobytes()))


def libvmaf(reference, distorted, model="vmaf_v0.6.1", threads=2):
    log = reference.with_name("vmaf.json")
    scorer = f"libvmaf=model=version={model}:log_fmt=json:log_path={log}:n_threads={threads}"
    with av.open(f"movie={distorted}[d];movie={reference}[r];[d][r]{scorer}[out0]", format="lavfi") as container:
        for _ in container.demux():
            pass
    return np.array([frame["metrics"]["vmaf"] for frame in json.loads(log.read_text())["frames"]])
