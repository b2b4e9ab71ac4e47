"""The contract with a codec's programs, which is the same with and without the sandbox."""

import hashlib
import marshal

import numpy as np
import pytest

from codec_packages import (
    DECODE,
    ENCODE,
    HEIGHT,
    PIXELS,
    UNCONFINED,
    WIDTH,
    Bench,
    checksum_of,
    copier,
    copier_source,
    noise_field,
    ppm_files,
    write_package,
)
from lfbench import LightField
from lfbench.jobs.stored_fields import opened

FIRST = "(target / '000_000.ppm')"


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path, UNCONFINED)


def sent(bench, row):
    """The files that the copier was given."""
    return marshal.loads(bench.store.read(f"bitstreams/{row.encoding.sha256}"))


@pytest.mark.parametrize("bit_depth", [8, 10])
@pytest.mark.parametrize("manifest", [{"format": "ppm"}, {"format": "png"}, {"pad_to": 8}], ids=str)
def test_a_lossless_codec_gives_the_scene_back(bench, manifest, bit_depth):
    row = bench.copy(field=noise_field(bit_depth), **manifest)
    assert (row.failure, row.digest, row.verified) == (None, bench.scene.digest, True)
    bitstream = bench.store.read(f"bitstreams/{row.encoding.sha256}")
    assert (row.encoding.sha256, row.bpp) == (hashlib.sha256(bitstream).hexdigest(), 8 * len(bitstream) / PIXELS)
    assert set(bench.package.names) <= bench.standings[0].names


@pytest.mark.parametrize(
    "manifest", [{"format": "pgx"}, {"format": "yuv", "scan": "spiral"}, {"bit_depth": 10}], ids=str
)
def test_ten_bit_files_keep_each_view_in_its_place(bench, manifest):
    bench.copy(**manifest)
    with opened(bench.store, bench.standings[0].dense) as decoded:
        assert np.abs(LightField.load(decoded).views * (255 / 1023) - noise_field().views).max() < 1


def test_planes_are_those_of_the_standards(bench):
    """Pure red is (250, 409, 960) in BT.709 limited range, and has Y = 0.299 x 1023 in full-range BT.601."""
    red = LightField(np.broadcast_to(np.uint8([255, 0, 0]), (1, 2, 3, 5, 3)).copy(), 8)
    (frames,) = sent(bench, bench.copy(field=red, format="yuv", chroma="420")).values()
    assert np.frombuffer(frames, "<u2").tolist() == ([250] * 15 + [409] * 6 + [960] * 6) * 2
    assert sent(bench, bench.copy(field=red, format="pgx"))["0/001_000.pgx"] == b"PG ML +10 5 3\n" + b"\x01\x32" * 15


def test_the_decoder_has_the_bitstream_and_the_geometry_alone(bench):
    told = DECODE + " {rows} {columns} {views} {width} {height} {bit_depth} {row_positions} {column_positions} $HOME;x"
    path = copier(
        bench.folder / "p",
        encoder="Path('left').touch(); Path(sys.argv[0]).with_name('stashed').touch()",
        decoder="print(sorted(os.listdir()), os.listdir(Path(sys.argv[0]).parent), *sys.argv[2:])",
        decode=told,
    )
    field = LightField(np.full((2, 4, 32, 40, 3), 90, np.uint8), 8)
    (row,) = bench.run(path, field, quality=1, step=2)
    expected = "['bitstream', 'output'] ['copier.py'] bitstream output 2 3 6 40 32 8 0,1 0,2,3 $HOME;x"
    assert bench.log("decode").splitlines()[-1] == expected
    assert (row.family, row.digest) == ("interpolation", bench.scene.digest)
    assert row.bpp == 8 * row.encoding.bytes / (2 * 4 * 32 * 40)


def test_a_target_rate_is_found_or_said_to_be_missed(bench):
    """The size is 2000 x 2^quality bytes, so that more quality is finer."""
    path = copier(
        bench.folder / "p",
        encoder="os.truncate(target, 2000 * 2 ** int(sys.argv[4]))",
        quality={"finest": 6, "coarsest": 0, "integer": True},
    )
    met, missed = bench.run(path, bpp=[8 * 2000 / PIXELS, 1])
    assert (met.encoding.value, met.encoding.bytes, met.encoding.target_met) == (0, 2000, True)
    assert "the target of 1 bpp is unreachable" in missed.note
    assert "at quality 0, the end of its range" in missed.note


def header(width=WIDTH, peak=255, magic="P6"):
    size = width * HEIGHT * (3 if magic == "P6" else 1) * (2 if peak > 255 else 1)
    return f"{FIRST}.write_bytes(b'{magic} {width} {HEIGHT} {peak}\\n' + bytes({size}))"


@pytest.mark.parametrize(
    ("half", "lines", "cause", "log"),
    [
        ("decoder", "(target / '002_001.ppm').unlink()", "6 files, from 000_000.ppm to 002_001.ppm", "output/002_001"),
        ("decoder", header(width=17), "wrong size: each must be 10x6", "17x6"),
        ("decoder", header(peak=1023), "wrong depth: they must have 8 bits", "1023"),
        ("decoder", header(magic="P5"), "must have 3 channels", "has 1"),
        ("decoder", f"{FIRST}.write_text('SECRET')", "cannot be read as ppm", "000_000.ppm"),
        ("decoder", f"{FIRST}.unlink(); {FIRST}.symlink_to('001_000.ppm')", "follows no links", "000_000.ppm"),
        ("decoder", "target.rename('SECRET'); target.symlink_to('SECRET')", "follows no links", "6 missing"),
        ("decoder", f"{FIRST}.unlink(); os.mkfifo({FIRST})", "follows no links", "000_000.ppm"),
        ("encoder", "target.unlink(); target.symlink_to(files[0])", "left no bitstream", ""),
        ("encoder", "target.write_bytes(b'')", "left no bitstream", ""),
        ("encoder", "sys.exit(77)", "the encoder ended with an error", "exit status 77"),
    ],
)
def test_a_fault_is_explained_with_none_of_the_programs_words(bench, half, lines, cause, log):
    row = bench.copy(**{half: "print('SECRET')\n" + lines})
    assert cause in row.failure.cause
    assert log in row.failure.log
    assert "SECRET" in row.failure.log
    assert not any(word in row.note for word in ("SECRET", "77", "17", "1023"))
    assert row.scores == {}


def test_a_program_that_is_not_there_is_named_in_the_log(bench):
    assert "no-such-encoder" in bench.copy(encode="no-such-encoder {input} {bitstream} {quality}").failure.log


def test_a_short_yuv_file_is_told_its_size(bench):
    row = bench.copy(decoder="os.truncate(target, 5 * 360)", format="yuv")
    assert "6 frames of 10x6 yuv444p10le, which is 2,160 bytes" in row.failure.cause


@pytest.mark.parametrize(
    ("placeholder", "lines"),
    [
        ("{reconstruction}", "for path in files: Path(sys.argv[5], path.name).write_bytes(path.read_bytes())"),
        (
            "{checksum}",
            "import hashlib\n"
            "Path(sys.argv[5]).write_text(hashlib.sha256(b''.join(map(Path.read_bytes, files))).hexdigest() + '  -')",
        ),
    ],
)
def test_a_decode_is_held_to_what_the_encoder_said(bench, placeholder, lines):
    encode = f"{ENCODE} {placeholder}"
    assert bench.copy(lines, encode=encode).failure is None
    one_bit = f"content = bytearray({FIRST}.read_bytes()); content[-1] ^= 1; {FIRST}.write_bytes(content)"
    row = bench.copy(lines, one_bit, encode=encode)
    assert row.failure.cause.startswith("mismatch: ")
    promise = bench.standings[0].records["encode"].outcome.promise
    assert (promise.checksum or promise.samples) not in row.model_dump_json(exclude={"failure": {"log"}})
    assert bench.copy(encode=encode).failure.kind == "encode"


def test_ready_bitstreams_are_counted_and_their_decoder_sees_no_other(bench):
    views = ppm_files(noise_field())
    stream = marshal.dumps(views)
    rate = 8 * len(stream) / PIXELS
    source = copier_source(decoder="print(os.listdir(Path(sys.argv[0]).parent))")
    entries = [
        {"scene": "s", "bpp": rate, "file": "a", "checksum": checksum_of(views)},
        {"scene": "s", "bpp": rate / 2, "file": "b", "checksum": "0" * 64},
    ]
    files = {"copier.py": source, "a": stream, "b": stream}
    met, bad = bench.run(
        write_package(bench.folder / "p", files, decode=DECODE, bitstreams=entries), bpp=[rate, rate / 2]
    )
    assert (met.digest, met.bpp, met.note, met.verified) == (bench.scene.digest, rate, "", True)
    assert (met.encoding.seconds, met.package.code_bytes, met.package.form) == (None, len(source), 2)
    assert bench.log("decode").endswith("['copier.py']")
    assert "(+100.0%); send one within 2.0%" in bad.encoding.note
    assert "mismatch" in bad.failure.cause
