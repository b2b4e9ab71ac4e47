"""Published experiments, as the parts of a benchmark file that name no scene."""

from pathlib import Path
from typing import Any

from lfbench.errors import unknown
from lfbench.jobs.yaml_file import parse_yaml

PRESETS = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}


def preset_path(name: str) -> Path:
    if (key := name.strip().lower()) not in PRESETS:
        raise unknown("preset", name, PRESETS)
    return PRESETS[key]


def with_preset(document: object, conditions: str) -> object:
    """`document` over the preset that it names. Its own conditions, under the key `conditions`, join the preset's."""
    if not isinstance(document, dict) or "preset" not in document:
        return document
    own = dict(document)
    preset: Any = parse_yaml(preset_path(str(own.pop("preset"))).read_bytes())
    added = own.pop(conditions, None) or {}
    given = preset.pop("conditions")
    return {**preset, **own, conditions: given | added if isinstance(added, dict) else added}
