"""Reading a folder of views beside a plain OpenCV loop, and the store's own format beside both."""

import os
import sys
import timeit
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

import lfbench
from lfbench.jobs.store import FolderStore
from lfbench.jobs.stored_fields import opened, put_field
from lfbench.lightfield.views import each_view


def compare(folder, store):
    field = lfbench.read(folder)
    files = [str(path) for path in folder.iterdir() if path.suffix in (".png", ".jpg")]
    with opened(store, put_field(store, field.geometry, each_view(field))) as stored:
        peer, ours, from_store = (
            min(timeit.repeat(function, number=1, repeat=5))
            for function in (
                lambda: [cv2.imread(file, cv2.IMREAD_COLOR_RGB) for file in files],
                lambda: lfbench.read(folder),
                lambda: lfbench.LightField.load(stored),
            )
        )
    print(
        f"{folder.name:10}OpenCV {peer:.3f} s, lfbench.read {ours:.3f} s ({peer / ours:.1f}x), store {from_store:.3f} s"
    )


def main():
    if not os.environ.get("LFBENCH_TEST_DATA"):
        sys.exit("Set LFBENCH_TEST_DATA to the folder of public test data.")
    with TemporaryDirectory() as temporary:
        for name in ("flowers", "antinous", "shop"):
            compare(Path(os.environ["LFBENCH_TEST_DATA"], "lightfields", name), FolderStore(Path(temporary)))


if __name__ == "__main__":
    main()
