"""Code, rebuild and score light fields.

The public names load on first use, so that importing the package costs nothing until it is needed.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lfbench.errors import InputError
    from lfbench.lightfield.field import LightField
    from lfbench.lightfield.reading import open_field, read
    from lfbench.lightfield.writing import write
    from lfbench.metrics.scoring import score
    from lfbench.synthesis.dense import synthesize

__version__ = "0.1.0"
__all__ = ["InputError", "LightField", "open_field", "read", "score", "synthesize", "write"]

_HOMES = {
    "InputError": "lfbench.errors",
    "LightField": "lfbench.lightfield.field",
    "open_field": "lfbench.lightfield.reading",
    "read": "lfbench.lightfield.reading",
    "score": "lfbench.metrics.scoring",
    "synthesize": "lfbench.synthesis.dense",
    "write": "lfbench.lightfield.writing",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'lfbench' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
