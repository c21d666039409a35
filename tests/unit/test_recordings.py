"""Recordings and the outputs of a match, with no engine."""

import json
import random
import threading
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders import FixedSight, observation
from combobot.agent.agent import LoadedAgent
from combobot.agent.profiles import Profile
from combobot.agent.restraint import RestrainedAgent
from combobot.agent.spec import AgentSpec
from combobot.support.errors import BadInput, CheckFailed
from combobot.view import outputs, overlay
from combobot.view.outputs import Outputs
from combobot.view.recording import Recorder, Recording
from combobot.view.replay import Review, replay
from combobot.view.snapshot import Header, Snapshot
from combobot.world.controls import Controls
from combobot.world.detections import Detection
from combobot.world.observation import Observation, Status
from harness import ROOT

FIGHT = ROOT / "tests" / "fight.rec"
HEADER = Header("paper", "full", 7, {})


def snapshot(tic, turn_deg=0.0):
    band = np.full((128, 640, 3), 9 + tic, np.uint8) if tic > 1 else None
    seen = Observation(tic, np.full((180, 320, 3), tic, np.uint8), Status(frags=tic), band=band)
    return Snapshot(seen, Controls(turn_deg=turn_deg), "turn", 5.0, (("turn", 0.5),), None)


def written(*snapshots, **files):
    with Outputs(**files) as outputs:
        for message in (HEADER, *snapshots):
            outputs.add(message)


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    path = tmp_path_factory.mktemp("recordings") / "three.rec"
    written(*map(snapshot, (1, 2, 5)), record=path)
    return path


def test_a_recording_keeps_each_band(three):
    bands = [seen.band for seen, _ in Recording(three)]
    assert bands[0] is None and [(band.shape, band.max()) for band in bands[1:]] == [
        ((128, 640, 3), 11),
        ((128, 640, 3), 14),
    ]


def compared(profile):
    review, snapshots = Review(), []
    for entry, replayed in replay(Recording(FIGHT), AgentSpec.checked(profile, device="cpu")):
        review.add(entry, replayed)
        snapshots.append(replayed)
    return review, snapshots


def test_the_shipped_player_still_fights_as_recorded():
    """After a deliberate change, `python tests/long/record_fight.py` renews the recording."""
    review, snapshots = compared("champion")
    # Another processor's rounding can tip a close choice of heading.
    assert review.tics == 36 and review.differing_tics <= 3, review.stretches
    firing = next(one for one in snapshots if one.controls.attack)
    view = overlay.draw(firing)[:, : overlay.VIEW_WIDTH]
    assert all((view == colour).all(2).any() for colour in (overlay.RED, overlay.YELLOW))


def test_another_profile_decides_otherwise_and_shows_its_q_values():
    review, snapshots = compared("paper")
    assert ("fight", "shoot") in {(one.recorded, one.replayed) for one in review.stretches}
    assert [name for name, q in snapshots[0].choices if q is not None] == [
        "forward",
        "turn",
        "rotate",
    ]


def test_a_recording_comes_back_whole(three):
    recording = Recording(three)
    read = [(seen.tic, seen.status.frags, seen.frame.mean()) for seen, _ in recording]
    assert (recording.header, read) == (HEADER, [(1, 1, 1), (2, 2, 2), (5, 5, 5)])


@given(st.data())
def test_a_cut_recording_is_read_up_to_the_cut_and_damage_gets_one_line(three, data):
    content, path = bytearray(three.read_bytes()), three.with_name("changed.rec")
    place = data.draw(st.integers(content.index(b"\n") + 1, len(content) - 1))
    path.write_bytes(content[:place])
    whole = sum(content.index(b'{"tic": %d' % following) <= place for following in (2, 5))
    assert [seen.tic for seen, _ in Recording(path)] == [1, 2][:whole]
    content[place] ^= data.draw(st.integers(1, 255))
    path.write_bytes(content)
    try:
        assert {seen.frame.mean() for seen, _ in Recording(path)} <= {1, 2, 5}
    except BadInput as error:
        assert "is damaged after" in str(error)


def test_a_later_format_is_refused_by_name(tmp_path):
    (path := tmp_path / "a").write_text(json.dumps({"kind": "combobot recording", "format": 3}))
    with pytest.raises(BadInput, match="has format 3"):
        Recording(path)


def test_a_video_keeps_the_matchs_clock_and_leaves_out_glances(here):
    path = here.joinpath("tcp:a b").relative_to(here)
    turns = {1: 0, 2: 120, 3: 120, 4: 120, 5: 0, 9: 0}
    written(*(snapshot(*pair) for pair in turns.items()), video=path)
    with av.open(path.open("rb")) as video:
        codec = video.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")
        assert [round(35 * frame.time) for frame in video.decode(video=0)] == [0, 1, 4, 8]


@pytest.mark.parametrize("kind", ["record", "video"])
def test_a_file_that_exists_or_that_another_match_has_taken_is_refused(kind):
    Path("old").write_text("kept")
    Path("link").symlink_to("absent")
    with Outputs(**{kind: Path("taken")}):
        for name in ("old", "link", "taken"):
            both = {"record": Path("other"), "video": Path("other"), kind: Path(name)}
            with pytest.raises(BadInput, match=f"{name} already exists"):
                outputs.BackgroundOutputs(**both).__enter__()
    # A match that never starts leaves nothing.
    assert (
        sorted(map(str, Path().iterdir())) == ["link", "old"] and Path("old").read_text() == "kept"
    )


def test_a_slow_writer_drops_tics(monkeypatch):
    go, served = threading.Event(), []
    monkeypatch.setattr(Outputs, "add", lambda _, one, hurried: served.append(go.wait()))
    with outputs.BackgroundOutputs() as slow:
        assert all(slow.offer(replace(snapshot(1), tick_ms=n)) for n in range(1000))
        assert not slow.offer("a report")
        go.set()
    assert len(served) - outputs.MOST_WAITING in (0, 1)


def test_a_full_disk_is_reported_once_the_match_is_over(monkeypatch):
    monkeypatch.setattr(outputs, "creating", lambda _: Path("/dev/full").open("wb"))  # noqa: SIM115
    full = outputs.BackgroundOutputs(record=Path("match.rec"))
    with pytest.raises(CheckFailed, match="No space left"), full:
        assert all(map(full.offer, (HEADER, snapshot(1), snapshot(2))))


class Eager:
    """It fires, looks up, and turns further on each tic until it is reset."""

    doing, choices, tics = "firing", {}, 0

    def act(self, scene):
        self.tics += 1
        return Controls(attack=True, look_deg=2.0, turn_deg=self.tics)

    def reset(self):
        self.tics = 0


@pytest.mark.parametrize("limits", [{"team": 1}, {"may_look": False}])
def test_a_team_match_and_a_level_view_replay_the_same_through_two_episodes(limits, monkeypatch):
    def new_agent(*_):
        sight = FixedSight((Detection("enemy", 160, 78, 10, 24, 0.95, 330.0),))
        return LoadedAgent(Profile.named("champion"), sight, Eager(), random.Random(0))

    def differing_tics(recording):
        review = Review()
        for pair in replay(recording, AgentSpec.checked()):
            review.add(*pair)
        return review.differing_tics

    monkeypatch.setattr("combobot.view.replay.load_agent", new_agent)
    agent, header = new_agent(), replace(HEADER, **limits)
    restrained = RestrainedAgent(agent, header.team, header.may_look)
    with Outputs(record=Path("a.rec")) as recorded:
        recorded.add(header)
        for _ in range(2):
            for seen in map(observation, range(1, 5)):
                recorded.add(Snapshot.of(agent, seen, restrained.act(seen), 0.0))
            agent.start_over()
    recording = Recording(Path("a.rec"))
    assert differing_tics(recording) == 0
    recording.header = HEADER
    assert differing_tics(recording) == 8


@pytest.mark.parametrize(
    ("recorded", "asked", "used"),
    [("cpu-int8", "auto", "cpu-int8"), ("cpu-float", "cpu", "cpu-float"), ("cuda", "cpu", "cpu")],
)
def test_a_replay_computes_as_the_recorded_player_did(recorded, asked, used, monkeypatch):
    devices = []
    monkeypatch.setattr(
        "combobot.view.replay.load_agent", lambda one, _: devices.append(one.device)
    )
    with Path("a.rec").open("wb") as file:
        Recorder(file, replace(HEADER, arithmetic=recorded))
    list(replay(Recording(Path("a.rec")), AgentSpec.checked(device=asked)))
    assert devices == [used]
