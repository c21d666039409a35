"""Videos, recordings and windows of real matches."""

import shutil
import time
from itertools import islice

import av
import pytest

from combobot.view import overlay
from combobot.world.observation import TICS_PER_SECOND
from desktop import virtual_desktop
from harness import free_port, wait_until
from rooms import write_rooms


@pytest.fixture
def desktop():
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    with virtual_desktop() as running:
        yield running


def frames_of(path, most=None):
    with av.open(path) as video:
        return sum(1 for _ in islice(video.decode(video=0), most))


@pytest.mark.parametrize("player", [(), ("--profile", "ace", "--skill", "hard")])
def test_a_recorded_match_replays_to_the_same_decisions_and_to_a_video(box, player):
    flags = "--minutes", 0.05, "--bots", 1, "--record", "a b.rec", "--json"
    match = box.bot("match", *player, *flags)
    (report,) = filter(None, (player["report"] for player in match.result()["players"]))
    result = box.bot("replay", "a b.rec", "--check", "--video", "a.mp4", "--json").result()
    assert (result["tics"], result["differences"]) == (report["tics"] - report["missed_tics"], [])
    assert frames_of(box.cwd / "a.mp4") > result["tics"] / 2
    other = box.bot("replay", "a b.rec", "--check", "--profile", "paper-random").wait(1)
    assert "controls that differ" in other.out


def test_the_ledger_and_the_replay_name_the_killer(box):
    wad = write_rooms(box.cwd / "room.wad", [(260, {})], 40, more_starts=(130, 220), pickup=82)
    (box.cwd / "idle.py").write_text(
        "from combobot import Profile\n"
        "PROFILE = Profile.from_policy(lambda _: [16, 0, 0, 0, 0, 0, 0])\n"
    )
    rules = "--players", 2, "--respawn-delay", 0, "--game-args", "+sv_respawnprotect 0"
    box.host(port := free_port(), "--wad", wad, *rules, minutes=0.2, bots=0)
    box.join(port, "--wad", wad, "--name", "Hunter")
    prey = box.join(port, "--wad", wad, "--profile", "idle.py", "--record", "a.rec").result()
    assert prey["ledger"]["killers"] == {"Hunter": prey["deaths"]}
    events = box.bot("replay", "a.rec", "--profile", "idle.py", "--json").result()["events"]
    assert {(one["kind"], one["killer"]) for one in events} == {("death", "Hunter")}


def test_the_video_of_a_killed_player_still_plays(box):
    port, path = free_port(), box.cwd / "a.mp4"
    host, join = box.host(port, bots=0), box.join(port, "--video", path)
    wait_until(lambda: path.exists() and path.read_bytes().count(b"moof") > 1, "some video")
    join.process.kill()
    join.process.wait()
    host.process.terminate()
    # The kill may have cut the second fragment short. The first holds a whole second.
    assert frames_of(path, TICS_PER_SECOND) == TICS_PER_SECOND


def test_the_live_window_shows_the_overlay_and_closing_it_spares_the_match(box, desktop):
    match = box.bot("match", "--watch", "--minutes", 5, "--bots", 0, env=desktop.env)
    wait_until(lambda: (desktop.picture() == overlay.DARK).all(2).mean() > 0.04, "the panel")
    desktop.close_window()
    wait_until(lambda: not desktop.windows(), "the window to go")
    assert len(match.engines()) == 2
    match.process.terminate()
    match.wait(143)


def test_a_person_moves_and_turns_and_closing_the_window_ends_everything(box, desktop):
    def view():
        return desktop.picture()[:600:8, ::8].astype(int)

    def moves(act):
        def still():
            before = view()
            time.sleep(0.5)
            return abs(view() - before).mean() < 0.5 and before.mean() > 5

        wait_until(still, "a still picture")
        before = view()
        return wait_until(lambda: act() or abs(view() - before).mean() > 3, "the view to change")

    (box.cwd / "idle.py").write_text(IDLE)
    game = box.bot("play", "--profile", "idle.py", "--name", "Ada", "--json", env=desktop.env)
    desktop.focus()
    assert moves(lambda: desktop.key("w", down=True))
    desktop.key("w", down=False)
    assert moves(lambda: desktop.move_mouse(30))
    desktop.close_window()
    players = game.result()["players"]
    assert {(one["name"], one["kind"]) for one in players} == {
        ("Ada", "person"),
        ("combobot", "combobot"),
    }


IDLE = """
from combobot import Controls, Profile
class Idle:
    name = "idle"
    def run(self, scene, rng):
        yield Controls()
PROFILE = Profile.named("champion").adding(Idle(), when=lambda scene: True)
"""
