"""Every expected file, size and PSNR here is JPLM's (2022-03)."""

import hashlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.fft import dctn

import lfbench
from jpl4d_planes import FILE_A, decoded, encoded, vector_a, vector_b, vector_d
from lfbench.codecs.coding import encode
from lfbench.codecs.external.planes import write_pgx
from lfbench.codecs.jpl4d import container, transform
from lfbench.codecs.jpl4d.tiling import Tiling
from lfbench.codecs.recipe import Recipe
from lfbench.lightfield.colour import to_luma
from lfbench.threads import limit_threads


def test_vector_a(tmp_path):
    assert encoded(tmp_path, vector_a(), (2, 2, 8, 8), (2, 2, 4, 4), 200) == FILE_A
    samples = decoded(FILE_A)
    assert ((samples - vector_a()) ** 2).sum() == 7168
    assert samples[0, 0, 0, 0].tolist() == [196, 239, 279, 317, 363, 401, 441, 484]


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    ("lagrangian", "error", "sha256"),
    [
        (10, 78227, "34ae271c66907a52df3cb1d5200f7897e9c8171ec480ea5950a61143e9842ebd"),
        (1000, 7458051, "c6cbff2a8b54c86e5de3491ff1163defecf6c28b759b479c2f22d3791b13bcb2"),
        (100000, 153571371, "ff368071d27cdfdee1f5cca098a12bfaba74200abb2351c70864d78f5c1c1a76"),
    ],
)
def test_vector_b_on_any_number_of_threads(tmp_path, threads, lagrangian, error, sha256):
    with limit_threads(threads):
        file = encoded(tmp_path, vector_b(), (3, 4, 16, 16), (1, 2, 4, 4), lagrangian)
        assert ((decoded(file) - vector_b()) ** 2).sum() == error
    assert hashlib.sha256(file).hexdigest() == sha256


def test_pgx_files_go_in_untouched_through_a_crop(tmp_path):
    """Much of vector B lies outside RGB."""
    framed = np.pad(vector_b(), ((1, 1), (0, 0), (0, 0), (2, 2), (1, 1)))
    for row, column, component in np.ndindex(framed.shape[:3]):
        (folder := tmp_path / "pgx" / str(component)).mkdir(parents=True, exist_ok=True)
        write_pgx(folder / f"{column:03}_{row:03}.pgx", framed[row, column, component])
    field = lfbench.open_field(tmp_path / "pgx", views="3x4", window="27x20").for_coding()
    recipe = Recipe.checked("jpl4d", {"block": "3x4x16x16", "smallest": "1x2x4x4"}, "lambda", 1000)
    assert encode(field, recipe, tmp_path / "b.jpl").sha256.startswith("c6cbff2a8b54c86e")


def test_vector_c(real_data, tmp_path):
    field = lfbench.read(real_data / "lightfields/flowers")
    encode(field, Recipe.checked("jpl4d", {"colour": "bt709-limited"}, "lambda", 10000), tmp_path / "c.jpl")
    file = (real_data / "jpl/flowers-lambda10000.jpl").read_bytes()
    assert (tmp_path / "c.jpl").read_bytes() == file
    luma = np.array([[to_luma(view, 8) for view in row] for row in field.views])
    errors = ((decoded(file)[:, :, 0] - luma) ** 2).mean(axis=(2, 3))
    assert np.mean(10 * np.log10(1023**2 / errors)) == pytest.approx(33.549, abs=0.0005)


def test_vector_d_which_halves_the_counts(tmp_path):
    file = encoded(tmp_path, vector_d(), (9, 9, 32, 32), (9, 9, 4, 4), 100)
    assert hashlib.sha256(file).hexdigest() == "939caeb42dce8eed2bf7f1b55e55366f9ddd524a97fbf9886b0b46a477359bdb"


SHAPES = st.tuples(st.integers(1, 5), st.integers(1, 5), st.integers(1, 13), st.integers(1, 13))


@given(shape=SHAPES, seed=st.integers(0, 99))
def test_the_transform_is_the_scaled_orthonormal_dct(shape, seed):
    samples = np.random.default_rng(seed).integers(0, 1024, shape, np.uint16)
    expected = np.sqrt(5 * 5 * 16 * 16) * dctn(samples - 512.0, norm="ortho")
    assert np.abs(transform.forward(samples, (5, 5, 16, 16), shape)[1] - expected.ravel()).max() <= 0.50001


@given(field=SHAPES, block=SHAPES, smallest=st.tuples(*[st.integers(1, 2)] * 4), seed=st.integers(0, 99))
def test_a_tiny_lambda_is_all_but_lossless_at_any_shape(tmp_path_factory, field, block, smallest, seed):
    samples = np.random.default_rng(seed).integers(0, 1024, (*field[:2], 3, *field[2:]))
    samples[..., : field[3] // 2] //= 64
    file = encoded(tmp_path_factory.mktemp("shape"), samples, block, smallest, 1e-4)
    assert np.abs(decoded(file) - samples).max() <= 1


def test_a_segment_may_start_with_the_marker_s_last_byte(tmp_path):
    """JPLM's decoder crashes on such files of its own."""
    samples = np.random.default_rng(1).integers(0, 1024, (4, 4, 3, 64, 64)) // np.arange(1, 65)
    files = [encoded(tmp_path, samples, (1, 1, 32, 32), (1, 1, 4, 4), lagrangian) for lagrangian in (0.1, 0.05)]
    assert any(b"\xff\xa4\xa4" in file for file in files)
    assert all(((decoded(file) - samples) ** 2).mean() < 0.25 for file in files)


def test_padded_blocks_are_coded_whole_and_cropped(tmp_path):
    whole = vector_b()[:, :, :1, :16, :16]
    file = encoded(tmp_path, whole, (3, 4, 16, 16), (1, 2, 4, 4), 100)
    segment = bytes(container.read_codestream(memoryview(file)).blocks[2:])
    container.write_file(tmp_path / "padded.jpl", Tiling((2, 3, 11, 9), 1, (3, 4, 16, 16), False), [segment])
    assert np.array_equal(decoded((tmp_path / "padded.jpl").read_bytes()), decoded(file)[:2, :3, :, :11, :9])
