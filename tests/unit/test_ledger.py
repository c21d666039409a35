from builders import enemy, knowing
from combobot.client.ledger import Bookkeeper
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
