from dataclasses import replace

from builders import enemy, knowing
from combobot.arena.evaluation.summary import MatchRow, Summary
from combobot.arena.match.results import MatchResult, PlayerResult
from combobot.client.ledger import Bookkeeper
from combobot.client.report import Report
from combobot.world.observation import Status
from combobot.world.scene import HazardState, Motion


def test_each_tic_and_each_death_is_entered_once():
    books, deaths, frags = Bookkeeper(), 0, 0
    for known, frags_lost in [
        ({"weapon": "chaingun", "peril": HazardState("rocket")}, 1),
        ({"weapon": "chaingun", "peril": HazardState("floor"), "motion": Motion(stuck_tics=1)}, 0),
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
    assert ledger.tics == {"dead": 6, "stuck": 1, "unarmed": 1, "fighting": 3, "searching": 1}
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
