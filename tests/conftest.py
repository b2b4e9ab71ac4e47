import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

# As the command does: tests run side by side, and torch's spinning threads would starve each other.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of public light fields and tables, which is no part of this repository."""
    folder = os.environ.get("LFBENCH_TEST_DATA")
    if not folder:
        pytest.skip("set LFBENCH_TEST_DATA to the folder of public test data")
    return Path(folder).resolve()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
