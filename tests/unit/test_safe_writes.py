"""No write follows a link, no two runs share results, and a full disk gets one line."""

import secrets
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import torch
from filelock import FileLock
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from builders import wad_bytes
from combobot.arena.store import Store
from combobot.support.errors import BadInput, WriteFailed
from combobot.support.files import replacing, write_atomically
from combobot_training.common import curves
from combobot_training.common.checkpoint import Checkpoint
from combobot_training.common.journal import Journal
from combobot_training.common.maps import describe_maps, training_maps
from combobot_training.common.memory_limit import naming_memory_shortage, require_memory

HERE = Path()


@dataclass(frozen=True)
class Settings:
    BUDGET = ("minutes",)
    minutes: float = 1.0
    seed: int = 0


def opened(settings=Settings(), **inputs):
    return Checkpoint.resume_or_start(HERE, "ace", settings, inputs)


def finish(checkpoint):
    checkpoint.finish(torch.nn.Linear(1, 1), {"minutes": 1.0})
    checkpoint.save(HERE)


def test_a_file_is_never_written_through_a_link(monkeypatch):
    Path("notes").write_text("mine")
    for name in ("report.html", ".report.html.partial"):
        Path(name).symlink_to("notes")
    write_atomically(Path("report.html"), b"report")
    assert (Path("notes").read_text(), Path("report.html").read_text()) == ("mine", "report")
    monkeypatch.setattr(secrets, "token_hex", lambda _: "guessed")
    Path(".guessed.partial").symlink_to("notes")
    with pytest.raises(WriteFailed):
        write_atomically(Path("report.html"), b"other")
    assert Path("notes").read_text() == "mine"


def test_two_writers_of_one_file_leave_it_whole():
    with replacing(Path("a")) as first:
        first.write(b"the first")
        write_atomically(Path("a"), b"the second, which is longer")
    assert [path.read_text() for path in HERE.iterdir()] == ["the first"]


@pytest.mark.parametrize("name", ["matches", ".lock"])
def test_a_link_inside_a_results_folder_is_refused_and_the_folder_may_be_one(name):
    for folder in ("notes", "disk"):
        Path(folder).mkdir()
    Path("out").symlink_to("disk")
    Path("out", name).symlink_to("../notes")
    with pytest.raises(BadInput, match="is a link"), Store(Path("out")).opened("eval", {}):
        pass
    Path("out", name).unlink()
    with Store(Path("out")).opened("eval", {}):
        assert Path("disk/terms.json").exists() and not list(Path("notes").iterdir())


def test_a_second_run_in_one_folder_is_refused_unless_it_trains_another_network():
    with FileLock(".ace.lock"), FileLock(".tune-journal.lock"):
        with pytest.raises(BadInput, match="another run that trains the ace is writing"):
            opened()
        with pytest.raises(BadInput, match="another run is writing"):
            Journal(HERE, "tune", {})
        Checkpoint.resume_or_start(HERE, "sight", Settings(), {})
    with pytest.raises(TimeoutError):
        FileLock(".sight.lock").acquire(blocking=False)


def test_a_finished_run_goes_on_with_a_larger_budget_and_with_no_other_change():
    finish(opened())
    assert opened().finished
    more = opened(Settings(minutes=3))
    assert (more.finished, more.recipe["minutes"], more.metrics) == (False, 3, {"minutes": 1.0})
    assert "network/weight" in more.tensors
    for other, key in ((Settings(minutes=0.5), "minutes"), (Settings(3, seed=1), "seed")):
        with pytest.raises(BadInput, match=f"differs in {key}:"):
            opened(other)


def test_a_run_notices_an_edit_of_its_map_and_not_of_another():
    def described(first, second):
        lumps = [("MAP01", b""), ("THINGS", first), ("MAP02", b""), ("THINGS", second)]
        Path("my.wad").write_bytes(wad_bytes(lumps))
        return describe_maps(training_maps([Path("my.wad")], ["map01"], None, HERE))

    finish(opened(maps=["my-map01"]))  # An earlier release recorded only this.
    finish(opened(**described(b"a", b"b")))
    assert opened(**described(b"a", b"edited")).finished
    with pytest.raises(BadInput, match="differs in the content of its maps"):
        opened(**described(b"edited", b"b"))


def test_resumed_curves_supersede_the_lost_steps_and_a_full_disk_is_one_error(monkeypatch):
    for first, value in ((0, 1.0), (2, 5.0)):
        with curves.open_curves(HERE, "log", first) as add:
            for step in range(first, 4):
                add(step, {"loss": value})
    assert [one.value for one in EventAccumulator("log").Reload().Scalars("loss")] == [1, 1, 5, 5]
    with Path("/dev/full").open("wb", 0) as full:
        monkeypatch.setattr(curves, "creating", lambda *_, **__: nullcontext(full))
        with pytest.raises(WriteFailed, match="No space left"), curves.open_curves(HERE, "log", 0):
            pass


@pytest.mark.parametrize("allocate", [np.zeros, torch.zeros])
@pytest.mark.parametrize("size", [10**8, 10**12])
def test_an_absurd_size_is_bad_input(allocate, size):
    with pytest.raises(BadInput, match="more memory than there is"), naming_memory_shortage():
        allocate((size, size))
    with pytest.raises(BadInput, match=r"games needs .* GB"):
        require_memory(size * size, "games")
