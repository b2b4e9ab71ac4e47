"""Kernels that are compiled on one machine and run on others, from a folder that may be read-only.

numba files machine code under the exact model and features of the processor. Shipped kernels are made for a level
that nearly all servers reach instead, so that they all find them, and all compute with the same instructions.
"""

import hashlib
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from llvmlite.binding import get_host_cpu_features  # type: ignore[import-untyped]

from lfbench.home import home_folder

_AVX2_LEVEL = "x86-64-v3"
_AVX2_FEATURES = ("avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave")


def use_shipped_kernels() -> None:
    """Have numba use those in LFBENCH_KERNELS, if that is set. Call it before any kernel is defined."""
    if shipped := os.environ.get("LFBENCH_KERNELS"):
        compile_portably_into(_working_copy(Path(shipped)))


def compile_portably_into(folder: Path) -> None:
    """A processor without AVX2 gets the baseline of its architecture, and so never loads code that it cannot run."""
    from numba.core.config import reload_config

    features = get_host_cpu_features()
    level = _AVX2_LEVEL if all(map(features.get, _AVX2_FEATURES)) else "generic"
    os.environ.update(NUMBA_CACHE_DIR=str(folder), NUMBA_CPU_NAME=level, NUMBA_CPU_FEATURES="")
    reload_config()  # type: ignore[no-untyped-call]


def _working_copy(shipped: Path) -> Path:
    """numba reads only a folder that it can also write. The copy's name tells it from those of other builds."""
    indexes = b"".join(index.read_bytes() for index in sorted(shipped.glob("*/*.nbi")))
    copy = home_folder() / "kernels" / hashlib.sha256(indexes).hexdigest()[:16]
    copy.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(copy.parent / "lock"):
        if not copy.exists():
            with TemporaryDirectory(dir=copy.parent) as partial:
                _copy_files(shipped, Path(partial, "copy"))
                Path(partial, "copy").rename(copy)
    return copy


def _copy_files(source: Path, destination: Path) -> None:
    """Without the permissions, which `copytree` would give to the folders."""
    destination.mkdir()
    for entry in source.iterdir():
        (_copy_files if entry.is_dir() else shutil.copyfile)(entry, destination / entry.name)
