import gc
import logging
import os
from collections import Counter

import pytest
from filelock import FileLock
from hypothesis import settings
from numba.core import event

from harness import Harness

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["OMP_NUM_THREADS"] = "1"  # tests run side by side, and torch's idle threads spin
settings.register_profile("quick", max_examples=100, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What the test files import, torch above all, stays. No collection of garbage need see it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_collection_modifyitems(items):
    """Spread each file of real games over the run, and let the quick unit tests fill its end.

    Some files mostly compute and others mostly wait, so only a mixture keeps the cores busy without
    starving the matches. It also leaves one worker to compile the sandbox while the others go on.
    """
    sizes, seen, places = Counter(item.path for item in items), Counter(), {}
    for item in items:
        places[item] = seen[item.path] / sizes[item.path] if item.path.parent.name != "unit" else 1
        seen[item.path] += 1
    items.sort(key=places.get)


class _TakingTurns(event.Listener):
    def __init__(self, path):
        self._lock = FileLock(path)

    def on_start(self, _):
        self._lock.acquire()

    def on_end(self, _):
        self._lock.release()


@pytest.fixture(scope="session", autouse=True)
def _no_needless_work(pytestconfig):
    """One worker compiles the sandbox at a time, so that the others find it in numba's cache."""
    # Pytest listens to a logger that does not propagate, and torch then logs all its tracing.
    logging.getLogger("torch.__trace").propagate = True
    turns = _TakingTurns(pytestconfig.cache.mkdir("numba") / "lock")
    with event.install_listener("numba:compiler_lock", turns):
        yield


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


@pytest.fixture(scope="session")
def _parity_frames():
    from combobot_export.parity import real_frames

    return real_frames()[::20]


@pytest.fixture
def quick_exports(monkeypatch, _parity_frames):
    """An export in the test's own process is checked on a few frames, which are played once."""
    monkeypatch.setattr("combobot_export.export.real_frames", lambda: _parity_frames)


@pytest.fixture
def float_exports(monkeypatch, quick_exports):
    """Calibrating int8 takes seconds, and shows nothing of a network that has learnt nothing."""
    monkeypatch.setattr("combobot_export.export.add_int8", lambda *_: None)


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working directory, and none of the user's settings."""
    for name in list(os.environ):
        if name.startswith(("COMBOBOT_", "CROWDAI_", "DOOMWAD")):
            monkeypatch.delenv(name)
    return tmp_path
