"""The metrics on torch beside their authors' packages, on a real scene with JPEG-coded stimuli, in ms a view."""

import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import imagecodecs
import numpy as np
import pycvvdp
import torch

import lfbench
from lfbench.lightfield.scan import scan_order
from lfbench.metrics.pooling import Pooling
from lfbench.metrics.scoring import score_stimuli
from lfbench.networks.runtime import device, device_name, full_precision
from lfbench.threads import thread_count

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import authors

QUALITIES = range(15, 95, 10)


def timed(function):
    start = time.perf_counter()
    values = np.ravel(function())
    return time.perf_counter() - start, values


def jpeg(views, quality):
    coded = [[imagecodecs.jpeg8_decode(imagecodecs.jpeg8_encode(view, level=quality)) for view in row] for row in views]
    return np.array(coded)


def ours(metric, reference, stimuli):
    asked = [(lfbench.LightField(views), [metric]) for views in stimuli]
    scores = [found[metric] for found in score_stimuli(lfbench.LightField(reference), asked, Pooling.parse("mean"))]
    return [score.value if score.per_view is None else score.per_view for score in scores]


def compare(label, metric, reference, qualities, peer, goal):
    """`peer` takes two fields as (views, 3, height, width) in serpentine order, which are made outside the timing."""
    stimuli = [jpeg(reference, quality) for quality in qualities]
    order = tuple(zip(*scan_order("serpentine", *reference.shape[:2]), strict=True))
    first, *others = (authors.as_tensor(views[order]).to(device()) for views in (reference, *stimuli))
    ours(metric, reference[:1, :1], [stimuli[0][:1, :1]])
    peer(first[:1], others[0][:1])
    theirs, expected = timed(lambda: [peer(first, other) for other in others])
    seconds, values = timed(lambda: ours(metric, reference, stimuli))
    count = len(first) * len(others)
    print(
        f"{label:34}{1000 * seconds / count:7.1f}{1000 * theirs / count:8.1f}{theirs / seconds:7.2f}x{goal:5}x"
        f"  {np.abs(values - expected).max():.1e}",
        flush=True,
    )


def pair_by_pair(network):
    return lambda first, second: [float(network(a[None], b[None])) for a, b in zip(first, second, strict=True)]


def as_video(reference, distorted):
    model = pycvvdp.cvvdp("standard_4k", quiet=True, device=device())
    return float(model.predict(distorted, reference, "FCHW", 30)[0])


def main():
    if not os.environ.get("LFBENCH_TEST_DATA"):
        sys.exit("Set LFBENCH_TEST_DATA to the folder of public test data.")
    views = lfbench.read(Path(os.environ["LFBENCH_TEST_DATA"], "lightfields", "antinous")).views
    print(f"Learned metrics on views of 512x512, ms a view, on {device_name()} with {thread_count()} cores")
    print(f"{'':34}{'ours':>7}{'authors':>8}{'ratio':>8}{'goal':>6}  largest difference")
    with TemporaryDirectory() as folder, authors.seeded_alexnet(Path(folder)), full_precision(), torch.no_grad():
        for metric in authors.NETWORKS:
            label = f"{metric}, {len(QUALITIES)} stimuli" + (", seeded" if metric == "lpips-alex" else "")
            count = {"lpips-alex": 8, "st-lpips-alex": 4}.get(metric, 2)
            compare(label, metric, views[:1, :count], QUALITIES, pair_by_pair(authors.network(metric)), 2.2)
        compare("cvvdp, 1 stimulus", "cvvdp", views[:2], [45], as_video, 1)
        compare("cvvdp, 2 stimuli", "cvvdp", views[:2], [25, 65], as_video, 1)


if __name__ == "__main__":
    main()
