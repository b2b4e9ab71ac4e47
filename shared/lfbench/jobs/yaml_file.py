"""YAML as users write it, read into a pydantic model."""

import os
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.events import AliasEvent
from ruamel.yaml.nodes import ScalarNode

from lfbench.errors import InputError, about, invalid

MAX_BYTES = 2**20
MAX_VALUES = 30_000
_CHARACTERS_A_VALUE = 1000
_REMEDIES = {
    "'\\t'": "indent with spaces, not tabs",
    "escape": "put a path with backslashes in single quotes",
    "'`'": "remove the lines of backquotes that came with a copied example",
    "mapping values": "start a title with #, and put a plain space, not a no-break one, after each colon",
}

Model = TypeVar("Model", bound=BaseModel)


class _ScalarsAsText(SafeConstructor):
    """Leaves it to the model to say what is a number, so that a scene called 007 or 2024-05-01 keeps its name."""


for _tag in ("int", "float", "bool", "timestamp"):
    _ScalarsAsText.add_constructor(f"tag:yaml.org,2002:{_tag}", SafeConstructor.construct_scalar)


class _CountingComposer(Composer):
    """Counts an alias as all that it stands for, since a few lines of them can stand for billions of values."""

    def __init__(self, loader: YAML | None = None) -> None:
        super().__init__(loader)
        self._values = 0
        self._sizes: dict[int, int] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        before, is_alias = self._values, self.parser.check_event(AliasEvent)
        node = super().compose_node(parent, index)
        if is_alias:
            # One inside its own anchor has no size yet, and no end.
            self._values += self._sizes.get(id(node), MAX_VALUES)
        else:
            self._values += 1 + (len(node.value) // _CHARACTERS_A_VALUE if isinstance(node, ScalarNode) else 0)
            self._sizes[id(node)] = self._values - before
        if self._values > MAX_VALUES:
            raise InputError(f"more than the limit of {MAX_VALUES:,} values, with its aliases written out; shorten it")
        return node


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
    yaml.Composer, yaml.Constructor = _CountingComposer, _ScalarsAsText
    try:
        return yaml.load(content)
    except InputError:
        raise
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
