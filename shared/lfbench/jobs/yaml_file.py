"""YAML as users write it, read into a pydantic model."""

import os
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from lfbench.errors import InputError, about, invalid

MAX_BYTES = 2**20
_REMEDIES = {
    "'\\t'": "indent with spaces, not tabs",
    "escape": "put a path with backslashes in single quotes",
}

Model = TypeVar("Model", bound=BaseModel)


class _ScalarsAsText(SafeConstructor):
    """Leaves it to the model to say what is a number, so that a scene called 007 or 2024-05-01 keeps its name."""


for _tag in ("int", "float", "bool", "timestamp"):
    _ScalarsAsText.add_constructor(f"tag:yaml.org,2002:{_tag}", SafeConstructor.construct_scalar)


def read_yaml(path: Path, model: type[Model]) -> Model:
    with about(path):
        if not path.is_file():
            raise InputError("this is a folder; name a YAML file" if path.is_dir() else "no such file")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"larger than the limit of {MAX_BYTES:,} bytes; is it the right file?")
        document = parse_yaml(path.read_bytes())
        if not isinstance(document, dict):
            raise InputError(f"expected a YAML mapping with the keys {', '.join(model.model_fields)}")
        try:
            return model.model_validate(document)
        except ValidationError as error:
            raise invalid(error) from error


def parse_yaml(content: bytes) -> object:
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _ScalarsAsText
    try:
        return yaml.load(content)
    except MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        problem = str(error.problem).split(" with value ")[0]
        remedy = next((f"; {remedy}" for sign, remedy in _REMEDIES.items() if sign in problem), "")
        raise InputError(f"{line}not valid YAML: {problem}{remedy}") from error
    except YAMLError as error:
        raise InputError(f"not text that YAML allows ({str(error).splitlines()[0]}); save it as UTF-8") from error
    except RecursionError as error:
        raise InputError("nested too deeply to be read") from error
    except (AssertionError, OverflowError, TypeError, ValueError) as error:
        # The library lets these out for a list inside a key, an escape past Unicode or an unknown %YAML version.
        raise InputError(f"not valid YAML: {error}") from error


def relative_to_file(folder: Path, written: str) -> Path:
    """A path as written in a file that lies in `folder`."""
    # Path.expanduser raises on a name such as ~draft.npy, where this leaves it alone.
    return folder / os.path.expanduser(written)  # noqa: PTH111
