"""Two players in one evaluation, side by side or face to face."""

import shlex

from harness import RANDOM_PLAYER
from rooms import write_rooms


def small_room(box):
    """In it, even a short game has a fight."""
    return write_rooms(box.cwd / "room.wad", [(900, {})], 100, more_starts=range(200, 900, 100))


def test_lockstep_repeats_itself_so_a_player_ties_with_its_copy(box):
    (box.cwd / "twin.py").write_text("import combobot\nPROFILE = combobot.Profile.named('ace')")
    flags = "--wad", small_room(box), "--lockstep", "--matches", 1, "--minutes", 0.35, "--seed", 1
    result = box.bot("eval", *flags, "--against-profile", "twin.py", "--json").result()
    (ours,), (theirs,) = result["matches"], result["against"]["matches"]
    assert ours["hits"] > 0 and {**ours, "tick_ms": 0} == {**theirs, "tick_ms": 0}
    assert (result["mode"], result["verdict"]) == ("lockstep", "undecided")
    assert result["difference"]["mean"] == 0 and ours["lag_tics"] == result["lag_tics"] == 2


def test_a_profile_is_faced_in_lockstep_beside_a_bot(box):
    flags = "--wad", small_room(box), "--lockstep", "--matches", 2, "--minutes", 0.03, "--bots", 1
    words = "--models", "fast", "--rival", "paper", "--rival-models", "fast", "--json"
    result = box.bot("eval", *flags, *words).result()
    assert (result["profile"], result["rival"]["profile"], result["pairs"]) == ("ace", "paper", 2)
    assert [len(row["players"]) for row in result["matches"]] == [3, 3]


def test_a_command_is_faced_in_a_real_match(box):
    flags = "--matches", 1, "--minutes", 0.02, "--bots", 0, "--models", "fast", "--json"
    result = box.bot("eval", "--suite", "rockets", *flags, "--rival", shlex.join(RANDOM_PLAYER))
    (row,) = result.result()["matches"]
    assert [player["name"] for player in row["players"]] == ["combobot", "rival"]
    assert row["rival_frags"] == row["players"][1]["frags"]
