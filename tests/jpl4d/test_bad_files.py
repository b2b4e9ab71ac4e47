"""Files from strangers. As a script, with NUMBA_BOUNDSCHECK=1, this fuzzes the parser for any number of rounds."""

import os
import struct
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

import lfbench
from jpl4d_planes import FILE_A, decoded, encoded, vector_b
from lfbench.codecs.jpl4d import container, transform
from lfbench.codecs.jpl4d.arithmetic import encode_segment
from lfbench.codecs.jpl4d.parsing import parse_segment
from lfbench.codecs.jpl4d.tiling import Tiling
from lfbench.errors import InputError
from lfbench.kernels import as_input

BOX_SHAPE, MODE = FILE_A.index(b"lhdr") + 4, FILE_A.index(b"lhdr") + 23
SHAPE = FILE_A.index(b"\xff\xa1") + 5
DEPTH, BLOCK, TOP_PLANE, FIRST_BLOCK = SHAPE + 18, SHAPE + 23, SHAPE + 39, SHAPE + 41


def patched(*changes):
    file = bytearray(FILE_A)
    for at, content in changes:
        file[at : at + len(content)] = content
    return bytes(file)


def sized(*shape):
    return patched(*((at, struct.pack(">4I", *shape)) for at in (BOX_SHAPE, SHAPE)))


OVERPADDED = patched((BLOCK, struct.pack(">4I", 512, 512, 2, 4)), (TOP_PLANE + 1, b"\0"))


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (b"", "truncated"),
        (b"P6 1 1 255 abc", "no JPEG Pleno file"),
        (sized(2, 2, 2**32 - 1, 2**32 - 1), "past the limit"),
        (sized(0, 2, 8, 8), "no pixels"),
        (sized(100, 100, 4000, 4000), "bytes cannot be the"),
        (patched((BOX_SHAPE + 3, b"\3")), "contradicts"),
        (patched((BLOCK, struct.pack(">4I", 2, 2, 8, 0))), "outside the limits"),
        (patched((BLOCK, struct.pack(">4I", 500, 500, 500, 500))), "outside the limits"),
        (OVERPADDED, "nearly all padding"),
        (patched((MODE, b"\1")), "prediction mode"),
        (patched((DEPTH, b"\x08")), "depth other than 10"),
        (patched((TOP_PLANE, b"\x1f")), "header or its end"),
        (patched((FIRST_BLOCK, b"\xff\xa2")), "component scaling"),
        (patched((FIRST_BLOCK, b"\xff\xa3")), "block index"),
        (patched((FIRST_BLOCK, b"\xff\xff")), "marker"),
        (FILE_A + b"\0\0\0\x08free" * 1001, "more than 1,000 boxes"),
        (FILE_A + FILE_A[32:], "2 jplf boxes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, file, message):
    (tmp_path / "x.jpl").write_bytes(file)
    with pytest.raises(InputError, match=rf"x\.jpl: .*{message}"):
        lfbench.read(tmp_path / "x.jpl")


def test_every_truncation_is_refused():
    for length in range(len(FILE_A)):
        with pytest.raises(InputError, match=r"truncated|signature"):
            decoded(FILE_A[:length])


def test_a_split_of_a_length_of_1_is_refused(tmp_path):
    floor_then_view_split = np.array([0, 0, 0, 0, 0, 1, 1], np.uint8)
    container.write_file(tmp_path / "x", Tiling((1, 4, 8, 8), 1, (1, 4, 8, 8)), [encode_segment(floor_then_view_split)])
    with pytest.raises(InputError, match="splits a length of 1"):
        decoded((tmp_path / "x").read_bytes())


def test_a_few_bytes_that_claim_much_are_refused_before_any_block_is_transformed(tmp_path, monkeypatch):
    tiling = Tiling((9, 9, 512, 512), 1, (9, 9, 32, 32))
    empty = encode_segment(np.array([1, 1, 1, 1, 1, 0], np.uint8))
    container.write_file(tmp_path / "x", tiling, [empty] * (tiling.segments - 1) + [empty + b"!"])
    monkeypatch.delattr(transform, "inverse")
    with pytest.raises(InputError, match="1 bytes follow the last block"):
        decoded((tmp_path / "x").read_bytes())


def test_other_boxes_are_passed_over():
    extras = b"\0\0\0\x0cxml <a/>" + b"\0\0\0\x01free" + struct.pack(">Q", 17) + b"!"
    assert np.array_equal(decoded(FILE_A[:32] + extras + FILE_A[32:]), decoded(FILE_A))


def mutated(file, random):
    """Most changes keep the length, as the boxes would give any other away before a segment is parsed."""
    file = np.frombuffer(file, np.uint8).copy()
    for at in random.integers(0, file.size, random.integers(1, 4)):
        span = file[at : at + random.choice([1, 1, 4, 40])]
        span[:] = [span ^ 1 << int(random.integers(8)), 0, 255, random.integers(0, 256, span.size)][random.integers(4)]
    return file.tobytes()


def fuzz(rounds, folder):
    """Mutated files, and noise taken for segments. Each gives samples or an InputError."""
    random, outcomes = np.random.default_rng(0), Counter()
    seeds = [FILE_A, *(encoded(folder, vector_b(), (3, 4, 16, 16), (1, 1, 1, 1), value) for value in (300, 30000))]
    for _ in range(rounds):
        try:
            outcomes["files"] += bool(decoded(mutated(seeds[random.integers(3)], random)).max() < 1024)
        except InputError:
            outcomes["refused files"] += 1
        shape = tuple(random.integers(1, (6, 6, 20, 20)).tolist())
        noise = as_input(np.packbits(random.random(8 * random.integers(0, 2000)) < random.random()))
        try:
            nonzero, length = parse_segment(noise, shape, int(random.integers(31)))
            outcomes["segments"] += transform.inverse(nonzero, shape, shape).max() < 1024 and length <= noise.size
        except InputError:
            outcomes["refused segments"] += 1
    assert outcomes.total() == 2 * rounds
    assert min(outcomes.values()) > rounds / 100
    return outcomes


def test_fuzzing_with_bounds_checks(tmp_path, pytestconfig):
    settings = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path), "LFBENCH_THREADS": "1"}
    environment = os.environ | settings | {"PYTHONPATH": str(pytestconfig.rootpath / "tests")}
    done = subprocess.run([sys.executable, __file__, "1000"], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        print(dict(fuzz(int(sys.argv[1]), Path(scratch))))
