"""`codec: jplm`, with a stand-in for JPLM's two programs that prints its call and, like JPLM, needs writable input."""

import json
import os

import pytest

import lfbench
from codec_packages import SANDBOXED, UNCONFINED, Bench, needs_sandbox, noise_field
from command import csv_rows, lfbench_command
from deployment import Deployment, submit
from lfbench.api.client import RefusedError
from lfbench.codecs.coding import encode
from lfbench.codecs.recipe import Recipe
from lfbench.errors import InputError
from lfbench.jobs.conditions import Condition
from lfbench.jobs.external_codecs import externals_packaged

STAND_IN = """\
#!/bin/sh
echo "$@"
case $0 in
  *encoder-bin) touch "$6/0/000_000.pgx" && tar -cf "$8" -C "$6" 0 1 2 ;;
  *) tar -xf "$2" -C "$4" --no-same-owner ;;
esac
"""
CONDITION = {"codec": "jplm", "binaries": "bin", "lambda": 1000}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "bin").mkdir()
    for name in ("jpl-encoder-bin", "jpl-decoder-bin"):
        (tmp_path / "bin" / name).write_text(STAND_IN)
    (tmp_path / "bin/unrelated").write_text("stays at home" * 100)
    lfbench.write(noise_field(), tmp_path / "scene")
    return tmp_path


@pytest.mark.parametrize("handlers", [UNCONFINED, pytest.param(SANDBOXED, marks=needs_sandbox)], ids=["bare", "boxed"])
@pytest.mark.parametrize(
    ("settings", "sides"),
    [({}, (2, 3, 32, 32, 2, 3, 4, 4)), ({"block": "1x2x6x5", "smallest": "1x1x3x2"}, (1, 2, 6, 5, 1, 1, 3, 2))],
)
def test_the_programs_get_jplm_s_call(folder, handlers, settings, sides):
    bench = Bench(folder, handlers)
    with externals_packaged({"c": Condition.model_validate(CONDITION | settings)}, folder) as conditions:
        (row,) = bench.run(folder / conditions["c"].package, **conditions["c"].model_extra)
    assert row.failure is None
    assert "\n-p 2 -T 0 -i input/" in bench.log("encode")
    blocks = "-TNIv {} -TMIh {} -TMiv {} -TMih {} -TmIv {} -TmIh {} -Tmiv {} -Tmih {}".format(*sides)
    assert bench.log("encode").strip().endswith(f"/ -o bitstream -t 2 -s 3 -v 6 -u 10 -nc 3 -l 1000 -B 1 {blocks}")
    assert bench.log("decode").endswith("\n-i bitstream -o output/")
    assert bench.package.code_bytes < 3 * len(STAND_IN)


def test_a_changed_program_reuses_nothing(folder):
    (folder / "b.yaml").write_text(
        json.dumps({"scenes": {"s": "scene"}, "conditions": {"ref": CONDITION}, "metrics": "psnr-y"})
    )
    lfbench_command("run", folder / "b.yaml", "--out", folder / "out")
    (row,) = csv_rows(folder / "out/results.csv")
    assert row["stimulus"] == "ref-lambda1000"
    assert float(row["psnr-y"]) > 60
    (folder / "bin/jpl-decoder-bin").write_text("#!/bin/sh\nexit 3\n")
    lfbench_command("run", folder / "b.yaml", "--out", folder / "out", status=1)
    (folder / "bin/jpl-decoder-bin").unlink()
    assert (
        "jpl-decoder-bin: no such file" in lfbench_command("run", folder / "b.yaml", "--out", folder, status=2).stderr
    )


def test_a_worker_refuses_a_recipe_that_names_a_folder(folder):
    with pytest.raises(InputError, match="run only as a package"):
        encode(noise_field(), Recipe.checked("jplm", {"binaries": str(folder / "bin")}, "lambda", 1), folder / "x")


def test_a_gateway_takes_the_programs_by_upload_and_never_by_path(folder):
    protocol = {"name": "p", "scenes": ["s"], "bpp": [1], "anchors": {"ref": CONDITION}, "metrics": ["psnr-y"]}
    (folder / "protocol.yaml").write_text(json.dumps(protocol))
    with Deployment(folder) as lab:
        lab.lab.upload_scene("s", folder / "scene")
        environment = os.environ | {"LFBENCH_URL": lab.url, "LFBENCH_API_KEY": lab.key}
        lfbench_command("protocols", "create", folder / "protocol.yaml", env=environment)
        (package,) = lab.lab.packages()
        anchor = lab.lab.protocol("p").definition.anchors["ref"]
        assert (anchor.package, anchor.rates(None)) == (package.digest, ("lambda", (1000,)))
        answers = set()
        for path in (folder / "bin", folder / "absent"):
            with pytest.raises(RefusedError, match="run only as a package") as refusal:
                submit(lab.proponent(), "p", mine=CONDITION | {"binaries": str(path)})
            answers.add(str(refusal.value))
        assert len(answers) == 1
