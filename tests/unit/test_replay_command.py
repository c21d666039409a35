"""`bot replay`: frags and deaths, clips, and recordings with no tics."""

import json
from dataclasses import replace

import av
import pytest
from hypothesis import given
from hypothesis import strategies as st

from combobot.cli.replay import clock, parse_time, replay
from combobot.support.errors import BadInput, CheckFailed
from combobot.view.recording import Recorder, Recording
from combobot.view.snapshot import Snapshot
from harness import ROOT

FIGHT = Recording(ROOT / "tests" / "fight.rec")


@pytest.fixture(scope="module")
def eventful(tmp_path_factory):
    """The recorded fight, with a frag at tic 76, a death at 80 and a suicide at 84."""
    path = tmp_path_factory.mktemp("replay") / "eventful.rec"
    fight = list(FIGHT)
    first_shot = next(index for index, (_, entry) in enumerate(fight) if entry.controls.attack)
    with path.open("wb") as file:
        recorder = Recorder(file, FIGHT.header)
        for tic, (seen, entry) in zip(range(75 - first_shot, 86), fight, strict=False):
            status = replace(
                seen.status,
                health=tic,
                frags=int(76 <= tic < 84),
                deaths=(tic >= 80) + (tic >= 84),
                dead=tic in (80, 84, 85),
            )
            observation = replace(seen, tic=tic, status=status)
            recorder.add(Snapshot(observation, entry.controls, f"step {tic}", 0.0, (), None))
    return path


def test_each_frag_and_death_is_listed_with_the_state_just_before_it(eventful, capsys):
    replay(eventful, as_json=True)
    events = json.loads(capsys.readouterr().out)["events"]
    assert [(one["kind"], one["seconds"], one["health"], one["doing"]) for one in events] == [
        ("frag", 2.17, 75, "step 75"),
        ("death", 2.29, 79, "step 79"),
        ("suicide", 2.4, 83, "step 83"),
    ]
    assert [one["cause"] for one in events[1:]] == ["unknown", "other"]
    assert events[0]["weapon"] and 0 < events[0]["enemy_ranges_units"][0] < 1500


def test_a_clip_has_only_its_own_events_and_pictures(eventful, capsys, here):
    replay(eventful, start="2.2", end="0:02.3", video=here / "clip.mp4")
    out = capsys.readouterr().out
    assert "0:02.3  death" in out and "frag" not in out and "of 4 tics" in out
    with av.open(here / "clip.mp4") as video:
        assert 2 <= sum(1 for _ in video.decode(video=0)) <= 4


@pytest.mark.parametrize(
    ("flags", "saying"),
    [
        ({"start": "3", "end": "2"}, "--to must be later"),
        ({"end": "1"}, "no tics between"),
        ({"start": "-1"}, "--from takes seconds"),
        ({"end": "nan"}, "--to takes seconds"),
    ],
)
def test_a_clip_that_cannot_be_cut_is_refused(eventful, flags, saying):
    with pytest.raises(BadInput, match=saying):
        replay(eventful, **flags)


def test_a_recording_with_no_tics_fails_the_check(here):
    with (here / "empty.rec").open("wb") as file:
        Recorder(file, FIGHT.header)
    with pytest.raises(CheckFailed, match="holds no tics"):
        replay(here / "empty.rec", check=True)


@given(st.floats(0, 100_000))
def test_a_printed_time_can_be_typed_back(seconds):
    assert parse_time(clock(seconds), "--from") == pytest.approx(seconds, abs=0.051)
