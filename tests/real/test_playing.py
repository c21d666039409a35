"""Real networked matches, and the Python API in a real engine."""

import re
import shlex
import shutil
import sys

import cv2
import numpy as np
import pytest
import vizdoom

from builders import copied_models, crashing_wad
from combobot import Agent, CombobotError, Detector
from combobot.engine.files import assets
from harness import BOT, RANDOM_PLAYER, free_port


def test_a_joined_player_and_the_host_agree(box):
    port, wad = free_port(), box.cwd / "my +maps; 2.wad"
    shutil.copy(assets.default_wad(), wad)
    host = box.host(port, "--wad", wad, "--map", "MAP02", minutes=0.3, bots=7)
    join = box.join(port, "--wad", wad, "--name", "[A]b-1")
    ours, players = join.result(), host.result()["players"]
    assert {"name": "[A]b-1", "frags": ours["frags"], "deaths": ours["deaths"]} in players
    assert len(players) == 8
    assert (ours["ended"], ours["failed_tics"], ours["out_of_sync"]) == ("finished", 0, False)
    assert ours["tics"] == pytest.approx(0.3 * 60 * 35, abs=35)
    assert 0 < ours["tick_ms"]["p50"] <= ours["tick_ms"]["p99"] <= ours["tick_ms"]["max"]
    assert len(re.findall(r"sha256 [0-9a-f]{64}", join.err)) == 6 and "ViZDoom 1.3" in join.err
    assert list(box.cwd.iterdir()) == [wad]


def test_a_match_with_rivals_names_the_one_that_never_joins(box):
    rivals = [[*RANDOM_PLAYER, "{host}", "{wad}"], [sys.executable, "-c", "exit('no $HOME')"]]
    flags = [word for rival in rivals for word in ("--player", shlex.join(rival))]
    result = box.bot("match", "--minutes", 0.05, "--bots", 1, "--json", *flags).result()
    forfeits = {p["name"]: p["forfeit"] for p in result["players"] if p["kind"] != "built-in"}
    why = "never played: exited with status 1 after saying 'no $HOME'"
    assert forfeits == {"combobot": None, "random": None, "player 3": why}
    assert len(result["players"]) == 4
    assert [p["report"]["out_of_sync"] for p in result["players"] if p["report"]] == [False]


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_a_match_opens_no_connection_but_the_games(box):
    port, trace = free_port(), box.folder / "trace"
    host = box.host(port, minutes=0.05)
    strace = ["strace", "-f", "--seccomp-bpf", "-e", "trace=socket,connect,sendto,sendmsg,sendmmsg"]
    box.start([*strace, "-o", trace, *BOT, "join", "--host", f"127.0.0.1:{port}"]).wait()
    host.wait()
    calls = trace.read_text()
    assert set(re.findall(r"sin6?_port=htons\((\d+)\), [^\"]*\"([^\"]+)", calls)) == {
        (str(port), "127.0.0.1")
    }
    assert not re.search(r"AF_INET6?, SOCK_STREAM", calls)


@pytest.mark.parametrize(
    ("words", "saying"),
    [
        (["join", "--wad", "gone.wad"], "gone.wad is missing"),
        (["join", "--wad", "junk/sight.onnx"], "not a WAD"),
        (["join", "--models", "junk"], "sight.onnx is damaged"),
        (["match", "--models", "junk"], "sight.onnx is damaged"),
        (["join", "--name", "a +sv_cheats 1"], "cannot carry the name"),
        (["join", "--host", "a;b"], "address"),
        (["join", "--profile", "best"], "no profile is called 'best'"),
        (["join", "--forever", "--models", "."], "detector.onnx is missing"),
        (["host", "--map", "map77"], "has no map 'map77'"),
        (["match", "--wad", assets.scenario("deathmatch.wad")], "deathmatch starts"),
        (["host", "--players", "9", "--bots", "9"], "1 to 15 players"),
        (["match", "--minutes", "nan"], "minutes"),
        (["match", "--bots", "many"], "--bots"),
        (["eval", "--suite", "duel"], "needs ssl2.wad"),
        (["eval", "--suite", "duel", "--wad", assets.default_wad()], "its SHA-256 is"),
        (["eval", "--suite", "center", "--minutes", "1"], "center suite takes no"),
        (["bench", "--fail-over-ms", "nan"], "positive number"),
        (["match", "--watch"], "--watch needs a display"),
        (["play"], "needs a display"),
        (["match", "--video", "gone/a.mp4"], "gone/a.mp4: No such file or directory"),
        (["join", "--forever", "--record", "a"], "do not go with --forever"),
        (["replay", "junk/sight.onnx"], "is not a recording"),
        (["package", "--team", "../x"], "team's name"),
    ],
)
def test_bad_input_gets_one_line(box, words, saying):
    (copied_models(box.cwd / "junk") / "sight.onnx").write_text("junk" * 9)
    box.refuses(*words, saying=saying)


def test_a_map_that_crashes_the_engine_gets_one_line(box):
    wad = crashing_wad(box.cwd / "bad.wad")
    (line,) = box.bot("match", "--wad", wad, "--map", "map09").wait(4).err.splitlines()
    assert "engine" in line


def test_help_loads_nothing_heavy(box):
    run = box.start([sys.executable, "-X", "importtime", *BOT[1:], "--help"]).wait()
    assert {"join", "host", "match", "eval", "league", "train", "export"} <= set(run.out.split())
    assert not {"vizdoom", "onnxruntime", "torch", "cv2"} & set(run.err.split())


@pytest.fixture
def game(here):
    game = vizdoom.DoomGame()
    game.set_doom_scenario_path(str(assets.default_wad()))
    game.set_doom_map("map02")
    game.set_window_visible(False)
    game.set_seed(1)
    game.add_game_args("-host 1 -deathmatch +timelimit 3 +sv_forcerespawn 1 +sv_noautoaim 1")
    yield game
    game.close()


def test_agent_and_detector_in_a_plain_vizdoom_loop(game):
    agent, detector = Agent.load(), Detector.load(min_score=0.5)
    with pytest.raises(CombobotError, match="configure"):
        agent.step(game)
    agent.configure(game)
    game.set_labels_buffer_enabled(True)
    game.init()
    for _ in range(7):
        game.send_game_command("addbot")
    found = []
    # The game varies despite its seed, and one fight gives many like sightings.
    while len(found) < 200 or game.get_game_variable(vizdoom.GameVariable.HITCOUNT) <= 10:
        state = game.get_state()
        assert state, "the episode ended with too few sightings or hits"
        large = [
            x for x in state.labels if x.object_category == "Player" and min(x.width, x.height) > 18
        ]
        # The dead see the score table, and a fresh spawn its own fog, over everyone else.
        fogged = any(x.object_name == "TeleportFog" and x.width > 120 for x in state.labels)
        if large and state.tic % 5 == 0 and not (fogged or game.is_player_dead()):
            doubled = cv2.resize(state.screen_buffer, (1280, 720), interpolation=cv2.INTER_NEAREST)
            enemies = [d for d in detector(doubled) if d.kind == "enemy"]
            centres = np.reshape(
                [(d.x + d.width / 2, d.y + d.height / 2) for d in enemies], (-1, 2)
            )
            for label in large:
                inside = (centres / 2 - (label.x, label.y)) / (label.width, label.height)
                found.append(((inside > 0) & (inside < 1)).all(1).any())
        game.make_action(agent.step(game))
    assert np.mean(found) > 0.7
    game.advance_action(3 * 60 * 35)
    assert not any(agent.step(game))
