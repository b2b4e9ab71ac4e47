"""The lfbench command in a process of its own, as users run it."""

import csv
import subprocess
import sys
from pathlib import Path

LFBENCH = str(Path(sys.executable).with_name("lfbench"))


def lfbench_command(*arguments, status=0, **options):
    done = subprocess.run([LFBENCH, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def csv_rows(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))
