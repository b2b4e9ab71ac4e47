"""What a result records of the software and the device that made it."""

import platform

from lfbench import __version__
from lfbench.registry import Spec, library_version

_LIBRARIES = ("av", "imagecodecs", "numba", "numpy", "opencv-python-headless")


def versions(method: Spec | None = None) -> dict[str, str]:
    found = {"lfbench": __version__, "python": platform.python_version()}
    found |= {name: library_version(name) for name in _LIBRARIES}
    if method and "torch" in method.learned:
        from lfbench.networks.runtime import device_name

        found |= {"torch": library_version("torch"), "device": device_name()}
    return found
