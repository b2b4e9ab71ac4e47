"""Where local state lives."""

import os
from pathlib import Path


def home_folder() -> Path:
    return Path(os.environ.get("LFBENCH_HOME") or "~/.lfbench").expanduser().absolute()
