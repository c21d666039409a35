"""Late entrants, the bot's skill in a league, and the deaths in an overview."""

from pathlib import Path

import pytest

from combobot.arena.league.file import League
from combobot.arena.league.schedule import match_count, schedule
from combobot.arena.league.store import open_store, resumed
from combobot.arena.match.results import MatchResult
from combobot.support.errors import BadInput

OUT = Path("out")


def league(names, more=""):
    entrants = "".join(f'[[entrants]]\nname = "{name}"\nskill = 1\n' for name in names)
    Path("cup.toml").write_text(f"rounds = 4\n[rules]\nplayers = 2\n{entrants}{more}")
    return resumed(League.read(Path("cup.toml")), OUT)


def store_result(plan, number):
    with open_store(OUT, plan) as store:
        store.save(number, MatchResult(map="map02", minutes=1, seed=0, mode="real", players=[]))


def draw(plan):
    return [list(match.bot_names.values()) for match in schedule(plan)]


def test_late_entrants_leave_the_rounds_that_have_begun_as_they_were():
    store_result(first := league("abcd"), 2)
    second = league("zabcd")
    assert second.late_entrants == {"z": 3} and draw(second)[:4] == draw(first)[:4]
    assert match_count(second) == len(draw(second)) == 10
    assert sorted(name for match in draw(second)[4:7] for name in match) == list("abcdz")
    store_result(second, 6)
    third = league("dcbayz")
    assert third.late_entrants == {"z": 3, "y": 4} and draw(third)[:7] == draw(second)[:7]
    store_result(third, 5)
    assert draw(league("abcdz")) == draw(second)  # `y` has not played, so it may withdraw.
    with pytest.raises(BadInput, match="counts on 'z'"):
        league("abcdy")
    with pytest.raises(BadInput, match="other entrants"):
        store_result(league("abcyz"), 0)


def test_the_bot_enters_at_a_named_skill():
    plan = league("a", '[[entrants]]\nname = "b"\nprofile = "paper"\nskill = "Easy"\n')
    assert (plan.entrants["b"].profile_name, plan.entrants["b"].skill) == ("paper", "easy")


@pytest.mark.parametrize(
    ("lines", "saying"),
    [
        ('skill = "best"', r"entrants\[2\]\.skill: .*choose easy, medium, hard, full"),
        ("skill = 2.5", r"entrants\[2\]\.skill: .*whole number"),
        ("skill = [1]", r"entrants\[2\]\.skill: .*a number for a built-in bot"),
        ('skill = "easy"\ncommand = "sh"', "exactly one"),
    ],
)
def test_a_skill_that_fits_no_entrant_is_refused(lines, saying):
    with pytest.raises(BadInput, match=saying):
        league("a", f'[[entrants]]\nname = "b"\n{lines}\n')
