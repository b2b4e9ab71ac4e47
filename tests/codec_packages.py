"""Small codecs written for one test each, and a bench that takes them through the real plan and handlers."""

import hashlib
import json
import shutil
import textwrap
from pathlib import Path

import numpy as np
import pytest

from lfbench import LightField
from lfbench.jobs.conditions import Condition
from lfbench.jobs.execution import execute
from lfbench.jobs.packages import put_package
from lfbench.jobs.plan import Plan, PlannedScene, make_plan
from lfbench.jobs.store import FolderStore
from lfbench.jobs.stored_fields import put_field
from lfbench.jobs.survey import ready, survey
from lfbench.lightfield.views import each_view
from lfbench.report.collection import collect
from lfbench_encoder import handlers, unconfined
from lfbench_encoder.sandbox import sandbox_problem
from lfbench_interpolator.handlers import HANDLERS as INTERPOLATOR
from lfbench_scorer.handlers import HANDLERS as SCORER

EXAMPLE = Path(__file__).parents[1] / "examples" / "codec"
SANDBOXED, UNCONFINED = ({**module.HANDLERS, **INTERPOLATOR, **SCORER} for module in (handlers, unconfined))
ROWS, COLUMNS, HEIGHT, WIDTH = 2, 3, 6, 10
PIXELS = ROWS * COLUMNS * HEIGHT * WIDTH

_PROBLEM = sandbox_problem()
needs_sandbox = pytest.mark.skipif(_PROBLEM is not None, reason=f"the sandbox cannot start: {_PROBLEM}")

# A lossless codec whose bitstream is its input files. A test adds lines that run after either half.
_COPIER = """\
import marshal, os, sys, time
from pathlib import Path
role, source, target = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
if role == "encode":
    files = [source] if source.is_file() else sorted(path for path in source.rglob("*") if path.is_file())
    target.write_bytes(marshal.dumps({str(path.relative_to(source)): path.read_bytes() for path in files}))
else:
    for name, content in marshal.loads(source.read_bytes()).items():
        (target / name).write_bytes(content)
"""
DECODE = "python -S {package}/copier.py decode {bitstream} {output}"
ENCODE = "python -S {package}/copier.py encode {input} {bitstream} {quality}"


def write_package(folder, files=(), **manifest):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "codec.yaml").write_text(json.dumps({"name": "tested", **manifest}))
    for name, content in dict(files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def copier_source(encoder="", decoder=""):
    halves = {"encode": encoder, "decode": decoder}
    return _COPIER + "".join(
        f"if role == {role!r}:\n{textwrap.indent(textwrap.dedent(lines), '    ')}\n"
        for role, lines in halves.items()
        if lines
    )


def copier(folder, encoder="", decoder="", **manifest):
    defaults = {"encode": ENCODE, "decode": DECODE, "quality": {"finest": 0, "coarsest": 9, "integer": True}}
    return write_package(folder, {"copier.py": copier_source(encoder, decoder)}, **defaults | manifest)


def noise_field(bit_depth=8):
    samples = np.random.default_rng(0).integers(0, 2**bit_depth, (ROWS, COLUMNS, HEIGHT, WIDTH, 3))
    return LightField(samples.astype("uint8" if bit_depth == 8 else "uint16"), bit_depth)


def ppm_files(field):
    header = f"P6 {WIDTH} {HEIGHT} 255\n".encode()
    return {f"{column:03}_{row:03}.ppm": header + view.tobytes() for (row, column), view in each_view(field)}


def checksum_of(files):
    return hashlib.sha256(b"".join(files[name] for name in sorted(files))).hexdigest()


class Bench:
    def __init__(self, folder, handlers):
        self.folder, self.store, self.handlers = folder, FolderStore(folder / "store"), handlers

    def plan(self, path, field=None, hidden=False, **condition):
        field = field or noise_field()
        scene = PlannedScene(name="s", field=put_field(self.store, field.geometry, each_view(field)), hidden=hidden)
        self.package = put_package(self.store, path)
        conditions = {"c": Condition.model_validate({"package": "p", **(condition or {"quality": 1})})}
        plan = make_plan([scene], conditions, None, ("psnr-y",), "mean", {"p": self.package})
        assert Plan.model_validate_json(plan.model_dump_json()) == plan
        return plan

    def run(self, path, field=None, **condition):
        plan, failures = self.plan(path, field, **condition), {}
        (batch,) = plan.batches
        while jobs := ready(survey(batch, self.store, failures)):
            for key, job in jobs.items():
                sent = type(job).model_validate_json(job.model_dump_json())
                if failure := execute(sent, self.store, self.handlers):
                    failures[key] = failure
        self.scene, self.standings = batch.scene.field, survey(batch, self.store, failures)
        return collect(plan, self.store, failures).stimuli

    def copy(self, encoder="", decoder="", field=None, **manifest):
        """The one result of a copier with these added lines."""
        shutil.rmtree(self.folder / "package", ignore_errors=True)
        (row,) = self.run(copier(self.folder / "package", encoder, decoder, **manifest), field)
        return row

    def log(self, kind):
        return self.standings[0].records[kind].outcome.log
