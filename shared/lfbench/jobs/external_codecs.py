"""Conditions whose codec is a user's own programs, such as `jplm`, turned into packages on that user's machine.

So a gateway or a worker never looks at a path that a condition names, and a changed program is another package.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from lfbench.codecs.registry import CODECS
from lfbench.errors import about
from lfbench.jobs.conditions import Condition
from lfbench.jobs.yaml_file import relative_to_file


@contextmanager
def externals_packaged(conditions: Mapping[str, Condition], folder: Path) -> Iterator[dict[str, Condition]]:
    """The conditions of a file in `folder`. The packages that they now name last until the block ends."""
    with TemporaryDirectory() as scratch:
        replaced = dict(conditions)
        for name, condition in conditions.items():
            if condition.codec and (spec := CODECS[condition.codec]).external:
                package = mkdtemp(dir=scratch)
                with about(name):
                    settings = spec.settings.model_validate(condition.settings)
                    spec.load()(settings, partial(relative_to_file, folder), Path(package))
                kept = condition.model_dump(exclude={"codec", *condition.settings})
                replaced[name] = Condition.model_validate(kept | {"package": package})
        yield replaced
