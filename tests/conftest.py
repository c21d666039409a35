import gc
import os

import pytest
from hypothesis import settings

from harness import Harness

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["OMP_NUM_THREADS"] = "1"  # tests run side by side, and torch's idle threads spin
gc.set_threshold(20_000)  # Importing torch and exporting with it make millions of objects.
settings.register_profile("quick", max_examples=100, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _outside_the_clone(tmp_path, monkeypatch):
    """What a test writes under a relative name must not meet the next run."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def box(tmp_path):
    """Runs commands, and fails the test if they leave a process or a file behind."""
    with Harness(tmp_path) as harness:
        yield harness
        harness.assert_clean()


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working directory, and none of the user's settings."""
    for name in list(os.environ):
        if name.startswith(("COMBOBOT_", "CROWDAI_", "DOOMWAD")):
            monkeypatch.delenv(name)
    return tmp_path
