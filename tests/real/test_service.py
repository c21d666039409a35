"""Every way in which a match can go wrong, against the real engine."""

import re
import shutil
import signal
import socket
import sys
import time
from functools import partial

import cv2
import numpy as np
import pytest

from builders import copied_models, lumps_of, poison, wad_bytes
from combobot.engine import packets
from combobot.engine.files import assets
from combobot.engine.names import Address
from combobot.engine.process.cleanup import all_end
from combobot.engine.process.parent import call_in_child
from harness import PATIENCE_S, free_port, wait_until
from link import Link
from probes import turn_slowly


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def link(port):
    with Link(port) as link:
        yield link


@pytest.fixture
def playing(box, port, link):
    host, join = box.host(port), box.join(link.port)
    link.wait_for_play()
    yield host, join
    if host.process.poll() is None:
        host.process.terminate()
    host.process.wait(PATIENCE_S)
    assert list(box.cwd.iterdir()) == []


def test_no_host(box, port):
    join = box.join(port, "--timeout", 1)
    assert join.result(3)["ended"] == "no_connection"
    assert "waiting up to 1 s" in join.err


def test_a_lobby_that_never_fills(box, port, link):
    host = box.host(port, "--players", 2, "--timeout", 9)
    assert box.join(link.port, "--timeout", 4).result(3)["tics"] == 0
    assert link.admitted
    assert host.result(3)["players"] == []


def test_a_lobby_that_is_cancelled_is_followed_by_the_next(box, port):
    with socket.socket(type=socket.SOCK_DGRAM) as first_host:
        first_host.bind(("127.0.0.1", port))
        first_host.settimeout(60)
        join = box.join(port)
        first_host.sendto(packets.LEAVE_LOBBY, first_host.recvfrom(99)[1])
    host = box.host(port, minutes=0.02)
    assert join.result()["ended"] == "finished" and "waiting for the next" in join.err
    host.wait()


def test_a_port_in_use(box):
    with socket.socket(type=socket.SOCK_DGRAM) as taken:
        taken.bind(("127.0.0.1", 0))
        box.refuses("host", "--port", taken.getsockname()[1], saying="already in use")


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP, signal.SIGTERM])
def test_a_host_that_is_killed_frozen_or_gone(playing, fate):
    host, join = playing
    host.engine().send_signal(fate)
    result = join.result(4, limit_s=15)
    assert result["ended"] == "host_lost" and result["tics"] > 35


def test_a_pause_of_five_seconds_is_ridden_out(box, port, link):
    host, join = box.host(port, minutes=0.1), box.join(link.port)
    link.wait_for_play()
    host.engine().suspend()
    time.sleep(5)
    host.engine().resume()
    assert join.result()["ended"] == "finished"
    assert host.result()["finished"]


@pytest.mark.parametrize("victim", ["engine", "child", "engine, unnoticed by its library"])
def test_our_own_crash(playing, victim):
    _, join = playing
    engine = join.engine()
    if "unnoticed" in victim:
        engine.parent().suspend()
    (engine.parent() if victim == "child" else engine).kill()
    result = join.result(4, limit_s=15)
    assert result["ended"] == "engine_lost" and result["tics"] > 35


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_when_we_are_stopped_the_others_play_on(box, port, link, number):
    host, join = box.host(port, minutes=0.1), box.join(link.port)
    link.wait_for_play()
    if number == signal.SIGTERM:  # A service manager signals every process, the engine's clock too.
        (clock,) = (one for one in join.engine().parent().children() if one != join.engine())
        clock.terminate()
    join.process.send_signal(number)
    if number != signal.SIGKILL:
        result = join.result(128 + number)
        assert result["ended"] == "interrupted" and result["tics"] > 35
    assert host.result()["finished"]


def test_stopped_while_dead(box, port):
    """On this map everything is a floor that kills."""
    deadly = partial(re.sub, rb"\bsector[^{=]*\{", b"sector { damageamount = 1000;")
    lumps = [(n, deadly(c) if n == "TEXTMAP" else c) for n, c in lumps_of(assets.default_wad())]
    wad = box.folder / "deadly.wad"
    wad.write_bytes(wad_bytes(lumps))
    host = box.host(port, "--wad", wad, "--respawn-delay", 600, minutes=0.25, bots=0)
    log = box.folder / "debug.log"
    join = box.bot(
        *("--debug-log", log, "join", "--host", f"127.0.0.1:{port}", "--wad", wad, "--json"),
        *("--heartbeat", heartbeat := box.folder / "heartbeat"),
    )
    wait_until(lambda: log.exists() and "-> dead" in log.read_text(), "our death")
    # The death is logged before it is reported, so let the watchdog listen a few more times.
    for _ in range(8):
        heartbeat.unlink(missing_ok=True)
        wait_until(heartbeat.exists, "a heartbeat")
    join.process.terminate()
    assert join.result(143)["deaths"] == 1
    assert host.result()["finished"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_stopped_in_the_lobby_we_give_up_our_seat(box, port, link, number):
    host, join = box.host(port, "--players", 2, minutes=0.02), box.join(link.port)
    wait_until(lambda: link.admitted, "the lobby")
    engine = join.engine()
    join.process.send_signal(number)
    if number == signal.SIGINT:
        assert join.result(130)["ended"] == "interrupted"
    assert all_end([engine], PATIENCE_S)
    others = [box.join(port, "--name", name) for name in "ab"]
    assert [other.result()["ended"] for other in others] == ["finished"] * 2
    assert {"a", "b"} <= {player["name"] for player in host.result()["players"]}


def test_killed_while_the_engine_starts_we_leave_nothing(box, port):
    for delay_s in (0.0, 0.03, 0.1):
        join = box.join(port)
        engine = join.engine()
        time.sleep(delay_s)
        box.note(engine)
        join.process.kill()
        box.assert_clean()


DYING_PARENT = """
import os, subprocess, sys, time
from combobot.engine.process.parent import EngineProcess
start = subprocess.Popen

def die(*words, **options):
    if sys.argv[1] == "after":
        start(*words, **options)
    os._exit(9)

subprocess.Popen = die
EngineProcess(time.sleep, 60)
"""


@pytest.mark.parametrize("when", ["before", "after"])
def test_killed_as_a_child_starts_we_leave_nothing(box, when):
    box.start([sys.executable, "-c", DYING_PARENT, when]).wait(9)
    box.assert_clean()


SLOW_START = """
import os, subprocess, time
from pathlib import Path
from combobot.arena.match.command import Command, run_command
from combobot.engine.names import Address, Identity
from combobot.engine.process import child
from combobot.engine.process.parent import EngineProcess
from combobot.engine.setup import GameFiles

def start_slowly():
    def slowly(*words, start=subprocess.Popen, **options):
        process = start(*words, **options)
        child.report("started")
        time.sleep(1)
        return process

    subprocess.Popen, address = slowly, Address.parse("127.0.0.1:5029")
    command = Command(("sleep", "60"), Path.cwd())
    run_command(command, address, GameFiles.checked(), Identity("a"), dict(os.environ))

if __name__ == "__main__":
    import slow_start
    process = EngineProcess(slow_start.start_slowly)
    assert next(process.reports(60)) == "started"
    process.close(30)
"""


def test_an_entrant_that_is_ended_as_it_starts_is_not_left_running(box):
    (script := box.folder / "slow_start.py").write_text(SLOW_START)
    box.start([sys.executable, script]).wait()
    box.assert_clean()


def write_font(path):
    """Its letters are larger than Freedoom's, and of another shape."""
    lumps = []
    for code in range(ord("!"), ord("_") + 1):
        letter = np.zeros((11, 11, 4), np.uint8)
        cv2.putText(letter, chr(code), (0, 9), cv2.FONT_HERSHEY_PLAIN, 0.9, (0, 0, 255, 255))
        letter[0, 0] = 0, 0, 40, 255  # The engine shades a font from its darkest colour up.
        lumps.append((f"STCFN{code:03}", cv2.imencode(".png", letter)[1].tobytes()))
    path.write_bytes(wad_bytes(lumps))
    return path


def test_another_wad_is_noticed_in_any_font_and_played_to_the_end(box, port):
    host = box.host(port, "--map", "map01", "--players", 2, minutes=0.06)
    words = "--wad", assets.scenario("multi_deathmatch.wad"), "--models", "fast"
    font = "--file", write_font(box.folder / "font.wad")
    for join in [box.join(port, *words), box.join(port, *words, *font)]:
        result = join.result(5)
        assert (result["out_of_sync"], result["ended"]) == (True, "finished")
        assert join.err.count("WAD, or a rival's") == 1
    host.wait()


def test_a_failing_tick_is_logged_once_and_counted(box, port):
    models = copied_models(box.folder / "models")
    poison(models / "sight.onnx")
    host = box.host(port, minutes=0.05, bots=0)
    join = box.join(port, "--models", models)
    result = join.result()
    assert result["ended"] == "finished" and result["failed_tics"] > 35
    assert join.err.count("not finite") == 1
    host.wait()


def test_a_starved_player_counts_what_it_misses_and_keeps_up(box, port, link):
    host, join = box.host(port, minutes=0.12), box.join(link.port)
    link.wait_for_play(35)
    child = join.engine().parent()
    for _ in range(10):
        child.suspend()
        time.sleep(0.25)
        child.resume()
        time.sleep(0.05)
    result = join.result()
    assert result["missed_tics"] >= 50 and result["failed_tics"] == 0
    assert result["tics"] == pytest.approx(0.12 * 60 * 35, abs=35)
    host.wait()


def test_a_starved_player_sees_each_turn_once_and_at_once(box, port):
    """Were a turn repeated over missed tics, or shown late, aiming would oscillate."""
    host = box.host(port, bots=0)
    distances = call_in_child(turn_slowly, Address("127.0.0.1", port))
    assert max(distances[1::2]) < min(distances[::2]) / 3
    host.process.terminate()
    host.wait(143)


def test_loss_and_delay_are_played_through(box, port):
    with Link(port, loss=0.02, delay_s=0.03) as link:
        host, join = box.host(port, minutes=0.08), box.join(link.port)
        assert (join.result()["ended"], host.result()["finished"]) == ("finished", True)


def test_an_organisers_container_waits_for_a_late_host_and_rejoins(box, port):
    """No arguments, and stray files in a read-only working directory."""
    (box.cwd / "_vizdoom.cfg").write_text(
        "doom_scenario_path = final maps.wad\r\nmode = ASYNC_PLAYER\r\n"
        f"screen_resolution = RES_640X480\r\ngame_args += -join localhost:{port}\r\n"
    )
    shutil.copy(assets.scenario("cig_with_unknown.wad"), box.cwd / "final maps.wad")
    (box.cwd / "doom2.wad").write_text("junk")
    (box.cwd / "_vizdoom.ini").write_text("[Doom.AgentSpec]\nname=stale\n")
    box.cwd.chmod(0o555)
    before, alive = set(box.cwd.iterdir()), box.folder / "alive"
    # On a busy machine a host takes 4 s to start, and it must not appear just as the wait ends.
    env = {"CROWDAI_AGENT_NAME": "Team Zoë", "COMBOBOT_FOREVER": "1", "COMBOBOT_TIMEOUT": "8"}
    join = box.bot("join", "--json", "--heartbeat", alive, env=env)
    wait_until(join.results, "the first time-out")
    for _ in range(2):
        players = box.host(port, minutes=0.03).result()["players"]
        assert "Team_Zoe" in {player["name"] for player in players}
    join.process.terminate()
    join.wait(143)
    endings = [result["ended"] for result in join.results()]
    assert endings[0] == "no_connection" and endings.count("finished") == 2
    assert alive.exists() and set(box.cwd.iterdir()) == before
