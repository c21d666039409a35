"""Hosts that do not play by the competition's settings."""

import json
import shutil
import subprocess
import time
import zlib
from contextlib import suppress

import numpy as np
import psutil
import pytest

from combobot.engine.files import assets
from combobot.engine.process import cleanup
from combobot.engine.process.parent import call_in_child
from combobot.engine.setup import Bot, GameFiles, Rules, Setup
from harness import BOT, OTHER_HOST, PATIENCE_S, free_port
from host_probes import judged_rivals
from link import Link
from rooms import write_rooms


@pytest.fixture
def port():
    return free_port()


def episodes_of(host):
    return [json.loads(line) for line in host.wait().out.splitlines() if line.startswith("{")]


def test_episodes_are_followed_with_and_without_a_change_of_map(box, port):
    host = box.start([*OTHER_HOST, port, "--maps", "map02", "map02", "map01", "--tics", 140])
    results = box.join(port, "--episodes", 3).wait().results()
    assert [(one["episode"], one["ended"], one["out_of_sync"]) for one in results] == [
        (number, "finished", False) for number in (1, 2, 3)
    ]
    assert all(70 <= one["tics"] <= 141 for one in results)
    assert [len(one["players"]) for one in episodes_of(host)] == [2, 2, 2]


def test_a_starved_guest_that_misses_a_maps_first_tics_still_plays_it(box, port):
    host = box.start([*OTHER_HOST, port, "--maps", "map02", "map01", "--tics", 280])
    join = box.join(port, "--episodes", 2)
    player = join.engine().parent()
    with suppress(psutil.NoSuchProcess):
        while host.process.poll() is None:
            player.suspend()
            time.sleep(0.1)
            player.resume()
            time.sleep(0.05)
    assert [one["ended"] for one in join.wait().results()] == ["finished"] * 2


def test_a_host_that_reads_its_final_scores_late_still_lists_us(box, port):
    host = box.start([*OTHER_HOST, port, "--stall-s", 0.6])
    box.join(port).wait()
    assert [len(one["players"]) for one in episodes_of(host)] == [2]


def test_a_faster_host_is_warned_of_and_the_cfg_can_match_it(box, port):
    host = box.start([*OTHER_HOST, port, "--ticrate", 140, "--tics", 280])
    slow = box.join(port).wait()
    assert slow.err.count("tics were missed") == 1
    host.wait()
    host = box.start([*OTHER_HOST, port, "--ticrate", 70])
    (box.cwd / "_vizdoom.cfg").write_text("ticrate = 70\ngame_args += +colorset 3 +team 1")
    join = box.join(port)
    arguments = " ".join(join.engine().cmdline())
    assert "-ticrate 70" in arguments and "+colorset 3 +team 1" in arguments
    assert join.result()["ended"] == "finished"
    host.wait()


def test_a_synchronous_host_that_times_out_has_finished(box, port):
    host = box.start([*OTHER_HOST, port, "--sync", "--tics", 60, "--maps", "map02", "map01"])
    join = box.join(port, "--sync", "--episodes", 2)
    assert "+viz_async 1" not in " ".join(join.engine().cmdline())
    results = join.wait().results()
    assert [one["ended"] for one in results] == ["finished"] * 2
    assert all(one["tics"] >= 45 for one in results)
    host.wait()


def test_a_synchronous_guest_that_has_finished_freezes_nobody(box, port):
    flags = "--sync", "--guests", 2, "--tics", 60, "--maps", "map02", "map01"
    box.start([*OTHER_HOST, port, *flags])
    box.join(port, "--sync", "--name", "early")
    join = box.join(port, "--sync", "--episodes", 2)
    status = join.process.wait(PATIENCE_S)
    assert [one["ended"] for one in join.results()] == ["finished"] * 2
    # Each engine drops a leaver when its farewell arrives, so two may do that in different tics.
    assert status == (5 if any(one["out_of_sync"] for one in join.results()) else 0)


def test_under_a_packet_server_two_guests_keep_a_level_view_and_stay_in_sync(box, port):
    flags = "--guests", 2, "--bots", 6, "--tics", 175, "--args=-netmode 1"
    host = box.start([*OTHER_HOST, port, *flags])
    for join in [box.join(port, "--name", name) for name in "ab"]:
        assert not join.result()["out_of_sync"] and "-netmode 1" in join.err
    host.wait()


def test_a_map_that_our_files_lack_names_the_flags(box, port):
    iwad = assets.freedoom().with_stem("freedoom1")
    wad = assets.scenario("cig_with_unknown.wad")
    host = box.start([*OTHER_HOST, port, "--wad", wad, "--maps", "map03", "--tics", 35])
    join = box.join(port, "--iwad", iwad)
    assert join.result(4)["ended"] == "engine_lost"
    assert all(words in join.err.splitlines()[-1] for words in ("--wad", "--iwad", "map03"))
    assert len(episodes_of(host)) == 1  # We told it that we had left, so it played on.


@pytest.mark.parametrize("team", range(4))
def test_a_teams_colour_is_told_from_the_others(tmp_path, team):
    wad = write_rooms(tmp_path / "room.wad", [(500, {})], start=40, more_starts=(300, 450))
    bots = tuple(Bot(f"Bot{number}", 0, team=team) for number in range(2))
    rules = Rules(respawn_delay_s=0, teams=4, game_args=f"+team {(team + 1) % 4} +teamdamage 0")
    setup = Setup(GameFiles.checked(wad), "map01", rules, bots, seed=1)
    verdicts = call_in_child(judged_rivals, setup)
    rival_to = np.mean(verdicts, axis=0)
    assert len(verdicts) >= 20 and rival_to[team] < 0.1 and np.delete(rival_to, team).min() > 0.6


def test_where_terminate_would_kill_the_host_is_told_that_we_left(box, port, monkeypatch):
    """That is how an engine is stopped on Windows."""
    monkeypatch.setattr(cleanup, "TERMINATE_IS_GENTLE", False)
    with Link(port) as link:
        host, join = box.host(port, minutes=0.1), box.join(link.port)
        link.wait_for_play(35)
        cleanup.stop_engine(cleanup.instance_id_of(join.engine()))
        assert host.result()["finished"]
    join.wait(4)


def test_a_match_leaves_nothing_in_shared_memory(box):
    """It gets a /dev/shm of its own, so that other programs' files do not count."""
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = "mount -t tmpfs none /dev/shm"
    if not shutil.which("unshare") or subprocess.run([*private, mount], check=False).returncode:
        pytest.skip("needs a mount namespace")
    script = f'{mount} && "$@" >/dev/null && ls -A /dev/shm'
    run = box.start([*private, script, "sh", *BOT, "match", "--minutes", 0.01, "--bots", 0])
    assert run.wait().out == ""


def test_a_host_that_takes_us_for_another_guest_is_corrected(box, port):
    def misname(packet):
        if packet[0] != 0x24:  # That is a compressed setup packet.
            return packet
        return b"\x20" + zlib.decompress(packet[1:]).replace(b"R'ight#1", b"wrong")

    host = box.start([*OTHER_HOST, port, "--tics", 50])
    with Link(port, alter=misname) as link:
        box.join(link.port, "--name", "R'ight#1").wait()
    assert [player["name"] for player in episodes_of(host)[0]["players"]] == ["host", "R'ight#1"]
