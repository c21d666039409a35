"""Other people's files and rules, in real games."""

import json
import shlex

import pytest

from combobot.engine.files import assets
from combobot.engine.process.parent import call_in_child
from combobot.engine.setup import GameFiles, Setup
from harness import RANDOM_PLAYER, free_port, wait_until
from host_probes import first_health_and_walk
from packs import write_pack
from rooms import write_rooms


def test_the_engine_and_the_labels_find_a_map_in_a_pk3_and_obey_a_patch(tmp_path):
    pk3, _, patch = write_pack(tmp_path)
    setup = Setup(GameFiles.checked(pk3, more=[patch]), "map07", bots=0, seed=1)
    health, walk_units = call_in_child(first_health_and_walk, setup)
    assert health == 77 and walk_units > 0


def test_a_map_of_over_2048_sectors_is_labelled(tmp_path):
    """We stand in sector 2,050, and a step that is too high is 100 units ahead."""
    rooms = [*[(8, {})] * 2050, (200, {}), (200, {"heightfloor": 64})]
    wad = write_rooms(tmp_path / "long.wad", rooms, start=2050 * 8 + 100)
    setup = Setup(GameFiles.checked(wad), "map01", bots=0, seed=1)
    assert call_in_child(first_health_and_walk, setup) == (100, pytest.approx(85, abs=2))


def test_a_rotation_through_a_pack_is_joined_as_the_cfg_says(box):
    port, (pk3, wad, patch) = free_port(), write_pack(box.cwd)
    (box.cwd / "bots.txt").write_text('{ name "Big Al" aiming 90 }\n{ name Bo }')
    host = box.bot(
        *("host", "--port", port, "--minutes", 0.03, "--json", "--bots-file", "bots.txt"),
        *("--wad", "other.wad", "--wad", pk3, "--file", wad, "--file", patch),
        *("--map", "map08", "--map", "MAP09", "--game-args", "+sv_infiniteammo 1"),
    )
    wait_until(lambda: "hosting" in host.err, "the host")
    (box.cwd / "_vizdoom.cfg").write_text(
        f"game_args += -join localhost:{port} -file pack.pk3 more -deh weak.deh +fov 90\nseed = 1"
    )
    join = box.bot("join", "--episodes", 2).wait()
    assert join.out.count("finished") == join.out.count("suicides: ") == 2
    assert join.err.count("ignoring seed, +fov") == 1 and "weak.deh" in join.err
    assert host.wait().err.count("only the last --wad") == 1
    assert [(one["map"], sorted(p["name"] for p in one["players"])) for one in host.results()] == [
        (name, ["Big Al", "Bo", "combobot"]) for name in ("map08", "map09")
    ]


def test_a_team_match_on_a_pack_ends_at_its_frag_limit(box):
    wad = write_rooms(box.cwd / "room.wad", [(400, {})], start=40, more_starts=(130, 220, 310))
    patch = write_pack(box.cwd)[2]
    patch.write_text(patch.read_text().replace("77", "1"))
    result = box.bot(
        *("match", "--file", wad, "--file", patch, "--teams", 2, "--bots", 2, "--json"),
        *("--player", shlex.join(RANDOM_PLAYER), "--respawn-delay", 0, "--color", "red"),
        *("--frag-limit", 1, "--minutes", 10, "--game-args", "+sv_respawnprotect 0"),
    ).result()
    players = result["players"]
    (ours,) = (player for player in players if player["kind"] == "combobot")
    assert sorted(player["team"] for player in players) == [0, 0, 1, 1] and ours["team"] == 0
    # A team kill in the match's last tic can take the winning frag away again.
    teams = [[player for player in players if player["team"] == team] for team in (0, 1)]
    assert max(sum(p["frags"] + p["team_kills"] for p in team) for team in teams) >= 1
    assert not any(player["forfeit"] for player in players) and not ours["report"]["out_of_sync"]


def test_a_league_plays_a_pack_with_its_own_rules(box):
    write_pack(box.cwd)
    (box.cwd / "bots.cfg").write_text("{ name Filler }")
    (box.cwd / "cup.toml").write_text(
        'wad = "pack.pk3"\nfile = ["more.wad", "weak.deh"]\n'
        '[rules]\nminutes = 0.02\nmap = "map09"\nrespawn-delay = 1\nbots-file = "bots.cfg"\n'
        'teams = 2\n[[entrants]]\nname = "a"\nskill = 9\n[[entrants]]\nname = "b"\nskill = 9\n'
    )
    standings = box.bot("league", "cup.toml", "--json").result()["standings"]
    stored = json.loads((box.cwd / "cup-results/matches/000001.json").read_text())
    assert sorted(row["name"] for row in standings) == ["a", "b"] and stored["map"] == "map09"
    assert sorted((p["team"], p["name"] == "Filler") for p in stored["players"]) == [
        *((0, False), (0, True), (1, False))
    ]


def test_a_killed_evaluation_resumes_and_other_terms_are_refused(box):
    words = "eval", "--lockstep", "--minutes", 0.05, "--workers", 1, "--out", "out", "--json"
    words += "--wad", assets.default_wad()
    first, stored = box.bot(*words, "--matches", 50), box.cwd / "out/matches/000001.json"
    wait_until(stored.exists, "the first match")
    first.process.kill()
    stored.write_text(json.dumps(json.loads(stored.read_text()) | {"map": "kept"}))
    rows = box.bot(*words, "--matches", 2).result()["matches"]
    assert [row["map"] for row in rows] == ["kept", "map02"]
    box.refuses(*words, "--skill", "easy", saying="other skill")
    for leftover in box.tmp.glob("*combobot*"):  # The killed process could not remove these.
        if leftover.is_dir() and not any(leftover.iterdir()):
            leftover.rmdir()
