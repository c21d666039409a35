from dataclasses import replace

import pytest

from builders import enemy, knowing
from combobot.arena.evaluation.summary import MatchRow, Summary
from combobot.arena.match.results import MatchResult, PlayerResult
from combobot.client.ledger import Bookkeeper
from combobot.client.report import Report
from combobot.world.observation import Status
from combobot.world.scene import HazardState, Motion, Thing


def test_each_tic_and_each_death_is_entered_once():
    books, deaths, frags = Bookkeeper(), 0, 0
    for known, frags_lost in [
        ({"weapon": "chaingun", "hazards": HazardState(cause=1)}, 1),
        (
            {"weapon": "chaingun", "hazards": HazardState(cause=2), "motion": Motion(stuck_tics=1)},
            0,
        ),
        ({"vanished": enemy()}, 0),
    ]:
        status = {"deaths": deaths, "frags": frags}
        for scene in (
            knowing(enemy(), weapon="bfg", status=status),
            knowing(status=status, **known),
        ):
            books.count(scene.status, scene)
        deaths, frags = deaths + 1, frags - frags_lost
        for _ in range(2):
            books.count(Status(dead=True, deaths=deaths, frags=frags), None)
    ledger = books.ledger()
    assert ledger.tics == {
        "dead": 6,
        "stuck": 1,
        "trapped": 0,
        "unarmed": 1,
        "fighting": 3,
        "searching": 1,
    }
    assert ledger.deaths == {"fighting": 0, "unarmed": 1, "unseen": 1}
    assert ledger.suicides == {"rocket": 1, "floor": 0, "exit": 0, "other": 0}


def test_the_summary_says_how_often_each_combo_action_ran():
    rows = []
    for played in (["dead", "nothing", "roam", "roam", "fight"], ["ambush"]):
        books = Bookkeeper()
        for name in played:
            books.count(Status(), replace(knowing(), doing=name))
        report = Report("us", ledger=books.ledger())
        us = PlayerResult(name="us", kind="combobot", frags=0, deaths=0, report=report)
        result = MatchResult(map="MAP01", minutes=1, seed=0, mode="lockstep", players=[us])
        rows.append(MatchRow.of(result, 10))
    assert rows[0].ledger.combos == {"roam": 2, "fight": 1}
    assert Summary.of(rows, 10).ledger["combos"] == {"roam": 0.5, "fight": 0.25, "ambush": 0.25}


def test_staying_in_a_small_area_with_nobody_in_view_is_being_trapped():
    books = Bookkeeper()
    for lonely_tics, roamed_units in ((400, 120), (400, 900), (20, 120)):
        scene = knowing(weapon="shotgun", lonely_tics=lonely_tics, roamed_units=roamed_units)
        books.count(scene.status, scene)
    assert (books.ledger().tics["trapped"], books.ledger().tics["searching"]) == (1, 2)


@pytest.mark.parametrize(
    ("hits", "damage", "armor_lost", "missile", "killer"),
    [
        (7, 55, 0, None, "bullets"),
        (1, 8, 7, None, "bullets"),
        (1, 10, 0, "plasma", "unknown"),
        (1, 24, 11, None, "plasma"),
        (1, 40, 0, "rocket", "blast"),
        (1, 93, 0, None, "blast"),
        (0, 0, 0, None, "telefrag"),
    ],
)
def test_the_last_wound_names_what_killed_us(hits, damage, armor_lost, missile, killer):
    books, alive = Bookkeeper(), Status(armor=20, hits_taken=3)
    scene = replace(knowing(), things=(Thing(missile, 0, 0, 200),) if missile else ())
    for _ in range(2):
        books.count(alive, scene)
    wounds = {"hits_taken": 3 + hits, "damage_taken": damage, "armor": 20 - armor_lost}
    books.count(Status(dead=True, deaths=1, **wounds), None)
    assert {key: n for key, n in books.ledger().killed_by.items() if n} == {killer: 1}


def test_a_frag_goes_to_the_weapon_that_fired_though_another_is_in_hand():
    books, fired = Bookkeeper(), Status(stocks=(0, 50, 0, 50, 4, 0, 0))
    books.count(replace(fired, stocks=(0, 50, 0, 50, 5, 0, 0)), knowing(weapon="rocket_launcher"))
    books.count(fired, knowing(weapon="pistol"))
    books.count(replace(fired, frags=2, damage=200), knowing(weapon="pistol"))
    books.count(replace(fired, frags=3, damage=200), knowing(weapon="pistol"))
    assert books.ledger().frags == {"rocket_launcher": 2, "telefrag": 1}


def test_a_suicide_before_the_first_frame_counts():
    books = Bookkeeper()
    books.count(Status(dead=True, deaths=1, frags=-1), None)
    assert books.ledger().suicides["other"] == 1
