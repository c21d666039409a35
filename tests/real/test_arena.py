"""Suites, leagues and clusters, with real games."""

import json
import socket
import sys
from pathlib import Path
from shutil import copy

import pytest

from builders import crashing_wad
from combobot.arena.evaluation.suites import SUITES, PreparedSuite
from combobot.arena.jobs.executor import open_executor
from combobot.arena.jobs.job import InChild
from combobot.engine.files import assets
from combobot.engine.files.wad import Wad
from combobot.support.files import write_atomically
from combobot_training.vision.data.shard import open_shards
from harness import RANDOM_PLAYER, wait_until
from packs import write_pack
from rooms import DEADLY, write_rooms

CIG = assets.default_wad()


def test_real_matches_are_scored_by_the_host(box):
    """The floor kills when the spawn's protection ends, so a short match has a score."""
    room = {"rooms": [(2200, DEADLY)], "start": 100, "more_starts": range(300, 2200, 200)}
    wad = write_rooms(box.cwd / "deadly.wad", **room)
    result = box.bot("eval", "--wad", wad, "--matches", 2, "--minutes", 0.1, "--json").result()
    rows, score = result["matches"], result["score"]
    assert (result["suite"], result["mode"], len(rows)) == ("custom", "real", 2)
    assert all(row["frags"] == row["own_frags"] and len(row["players"]) == 8 for row in rows)
    assert any(row["frags"] for row in rows)
    assert score["mean"] == pytest.approx(sum(row["frags"] for row in rows) * 50)
    assert score["low"] <= score["mean"] <= score["high"]
    assert result["maps"]["map01"]["count"] == 2


def test_a_void_match_is_reported_and_the_rest_count(box):
    flags = ("--wad", crashing_wad(box.cwd / "bad.wad"), "--matches", 2, "--minutes", 0.02)
    result = box.bot("eval", *flags, "--lockstep", "--json").result(4)
    assert [[row["map"] for row in result[key]] for key in ("matches", "void")] == [
        ["map01"],
        ["map09"],
    ]


@pytest.mark.skipif(not assets.find_wad("freedm.wad"), reason="needs FreeDM")
def test_validation_plays_freedms_maps_with_freedooms_art(tmp_path):
    course = PreparedSuite.prepare(None, None, None, (), tmp_path)
    assert not Wad.open(course.files.wad).has_lump("PLAYPAL")
    assert tuple(course.setup(n, 0, None).map for n in range(8)) == SUITES["validation"].maps


def test_the_shipped_drqn_defends_the_center(box):
    result = box.bot("eval", "--suite", "Center", "--matches", 4, "--json").result()
    kills = [row["score"] for row in result["matches"]]
    assert (result["suite"], len(kills)) == ("center", 4)
    assert 8 < result["score"]["mean"] == sum(kills) / 4


def league_file(box, rules, **entrants):
    text = f"wad = {json.dumps(str(CIG))}\n{rules}\n"
    for name, plays in entrants.items():
        key = {str: "profile", int: "skill", list: "command"}[type(plays)]
        text += f'[[entrants]]\nname = "{name}"\n{key} = {json.dumps(plays)}\n'
    (box.cwd / "cup.toml").write_text(text)
    return ("league", "cup.toml", "--json", "--workers", 1)


def test_a_killed_league_resumes(box):
    crasher = [sys.executable, "-c", "raise SystemExit(7)"]
    command = league_file(
        box,
        "rounds = 2\n[rules]\nminutes = 0.06",
        ours="paper",
        random=RANDOM_PLAYER,
        crasher=crasher,
        expert=100,
    )
    first, stored = box.bot(*command), box.cwd / "cup-results/matches/000001.json"
    wait_until(lambda: stored.exists() and len(first.engines()) == 3, "the second match")
    first.process.kill()
    before = stored.read_bytes()
    result = box.bot(*command).result()
    table = {row["name"]: row for row in result["standings"]}
    assert stored.read_bytes() == before and result["played"] == 2
    assert {name: (row["matches"], row["forfeits"]) for name, row in table.items()} == {
        "ours": (2, 0),
        "random": (2, 0),
        "expert": (2, 0),
        "crasher": (2, 2),
    }
    assert table["crasher"]["rank"] == 4 and "status 7" in table["crasher"]["last_forfeit"]
    for leftover in box.tmp.glob(".combobot-job-*"):  # the killed process's own, and empty
        leftover.rmdir()


SABOTEUR = """
import os, signal, sys, psutil, vizdoom
game = vizdoom.DoomGame()
game.init()
for _ in range(35):
    game.advance_action()
if sys.argv[1] == "hang":
    psutil.Process().children()[0].suspend()
    signal.pause()
os._exit(3)
"""


def test_entrants_that_sleep_crash_or_hang_forfeit_and_the_match_goes_on(box):
    (box.cwd / "saboteur.py").write_text(SABOTEUR)
    command = league_file(
        box,
        "[rules]\nminutes = 0.15\njoin_timeout_s = 20",
        ours="paper",
        sleeper=["sleep", "600"],
        crasher=[sys.executable, "saboteur.py", "crash"],
        hanger=[sys.executable, "saboteur.py", "hang"],
    )
    table = box.bot(*command).result()["standings"]
    assert {row["name"]: str(row["last_forfeit"]).split(" after ")[0] for row in table} == {
        "ours": "None",
        "sleeper": "did not join in 20 s",
        "crasher": "exited with status 3",
        "hanger": "hung the game",
    }


def test_a_cluster_finishes_its_jobs_though_a_worker_is_killed(box, monkeypatch):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
    dask = [sys.executable, "-m", "dask"]
    quiet = ("--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    scheduler = box.start([*dask, "scheduler", "--host", address, *quiet])
    workers = [
        box.start(
            [*dask, "worker", address, "--host", "127.0.0.1", "--nthreads", 1, "--no-nanny", *quiet]
        )
        for _ in range(2)
    ]
    wait_until(lambda: all("Registered to" in worker.err for worker in workers), "the workers")
    patch = write_pack(box.cwd)[2]
    run = box.bot(
        "eval",
        "--wad",
        CIG,
        "--file",
        patch,
        "--matches",
        2,
        "--minutes",
        0.04,
        "--cluster",
        address,
        "--json",
    )
    sent = Path(workers[0].engine().cwd(), "maps.wad").resolve()
    assert sent != CIG and sent.read_bytes() == CIG.read_bytes()
    assert Path(workers[0].engine().cwd(), "file1.deh").read_bytes() == patch.read_bytes()
    workers[0].process.kill()
    result = run.result()
    assert (len(result["matches"]), result["void"]) == (2, [])
    # A killed client's long match frees the only worker for the jobs below.
    (box.cwd / "cup.toml").write_text("entrants = [{name='a', skill=1}, {name='b', skill=2}]")
    killed = box.bot("league", "cup.toml", "--cluster", address)
    workers[1].engine()
    killed.process.kill()
    killed.process.wait()
    monkeypatch.setattr("tempfile.tempdir", str(box.folder / "tmp"))  # Its job's folder is there.
    box.bot("collect", "--wad", CIG, "--map", "map01", "--frames", 5, "--cluster", address).wait()
    assert [shard.frames.shape for shard in open_shards(box.cwd / "data")[0]] == [(5, 180, 320)]
    with open_executor(1, address) as executor:  # as a learner's weights change between rounds
        for content in (b"first", b"other"):
            write_atomically(weights := box.cwd / "weights", content)
            copies = executor.run(InChild(copy), [weights])
            assert [(copy.folder / "weights").read_bytes() for copy in copies] == [content]
    for process in (workers[1].process, scheduler.process):
        process.kill()
