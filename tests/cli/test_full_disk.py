"""A disk that fills while a set of results is written over an earlier one."""

import errno
import os
from pathlib import Path

import pytest

import lfbench
from lfbench.atomic import write_set
from lfbench.lightfield.generated import generate_scene
from lfbench.metrics import vmaf
from terminal import in_process


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def fill_disk(monkeypatch):
    """The disk fills at the second file that is flushed, which is where a file system tells of it at the latest."""

    def fill():
        flushed = []

        def fsync(descriptor):
            if "store" not in Path(f"/proc/self/fd/{descriptor}").readlink().parts:
                flushed.append(descriptor)
            if len(flushed) > 1:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        monkeypatch.setattr(os, "fsync", fsync)

    return fill


@pytest.fixture
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lfbench.write(generate_scene(grid=(1, 2), size=(16, 16)), "scene")
    for name, wins in (("old", 3), ("new", 5)):
        Path(f"{name}.yaml").write_text(
            f"scenes: {{{name}: scene}}\nconditions: {{x: {{codec: x265, qp: 30}}}}\nmetrics: psnr-y"
        )
        votes = "".join(f"o{number},s,reference,x,{'reference' if number < wins else 'x'}\n" for number in range(6))
        Path(f"{name}-votes.csv").write_text("observer,scene,a,b,winner\n" + votes)
        rows = "".join(f"s,x{number},{30 + number},{number + number % wins / 2}\n" for number in range(12))
        Path(f"{name}.csv").write_text("scene,stimulus,psnr-y,mos\n" + rows)


@pytest.mark.usefixtures("inputs")
@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run {}.yaml --cores 1", "the disk of out is full; make room"),
        ("scale {}-votes.csv --resamples 0", "out: No space left on device; make room"),
        ("evaluate {0}.csv {0}.csv --resamples 100", "out: No space left on device; make room"),
    ],
    ids=["run", "scale", "evaluate"],
)
def test_the_earlier_results_stay_whole_and_the_cause_is_named(command, message, fill_disk, capsys):
    assert in_process(*command.format("old").split(), "--out", "out") == 0
    earlier = contents(Path("out"))
    fill_disk()
    assert in_process(*command.format("new").split(), "--out", "out") != 0
    assert message in capsys.readouterr().err
    assert contents(Path("out")) == earlier


def test_a_set_that_is_cut_short_while_it_moves_has_no_old_file_and_not_its_last(tmp_path, monkeypatch):
    write_set(tmp_path, dict.fromkeys("abc", b"old"))
    move = Path.replace

    def interrupted(path, target):
        if path.name == "b":
            raise KeyboardInterrupt
        return move(path, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_set(tmp_path, dict.fromkeys("abc", b"new"))
    assert contents(tmp_path) == {"a": b"new"}


@pytest.mark.usefixtures("inputs")
def test_a_bitstream_never_comes_without_its_description(fill_disk, capsys):
    fill_disk()
    assert in_process("encode", "scene", "out/scene.hevc", "--qp", 30) == 2
    assert "out: No space left on device" in capsys.readouterr().err
    assert contents(Path("out")) == {}


def test_vmaf_names_a_full_temporary_folder(monkeypatch):
    monkeypatch.setattr(vmaf, "_run_filter", lambda *given: given[-1].write_text('{"frames": ['))
    field = generate_scene(grid=(1, 2), size=(64, 64))
    with pytest.raises(lfbench.InputError, match="TMPDIR"):
        lfbench.score(field, field, metrics=["vmaf"])
