"""The settings that switch each skill off, by the first word of a profile's name.

Combo-Actions are not listed: any but a profile's first can be left out by its own name.
"""

SWITCHES: dict[str, dict[str, dict[str, object]]] = {
    "paper": {"aim-ahead": {"shoot.aim_ahead": False}},
    "champion": {
        "lead": {"shoot.aim.lag_lead": 0, "shoot.aim.flight_lead": 0},
        "weapons": {"shoot.chooses_weapons": False},
        "thrift": {"shoot.spare_rounds": 0},
        "patience": {"shoot.hold_tics": 0},
        "lookout": {"shoot.lookout.every_tics": 10**9},
        "rocket-care": {"shoot.blast.clear_units": 0, "shoot.blast.frail_clear_units": 0},
        "disbelief": dict.fromkeys(
            ("shoot.priorities.still_patience_tics", "shoot.priorities.patience_tics"), 10**9
        ),
        "doubt": {"shoot.priorities.doubt_tics": 10**9},
        "strafe": {"combos.fight.strafe": 0},
        "dodge": {"combos.fight.dodge_units": 0},
        "wariness": {"combos.fight.wary_units": 0},
        "boldness": {"combos.fight.bold_range_share": 1, "combos.fight.bold_strafe_share": 1},
        "skew": {f"combos.{name}.gait.skew_deg": 0 for name in ("roam", "collect", "chase")},
        "glances": {"combos.roam.glances": False},
        "lure": {"combos.roam.eagerness": 0},
        "curiosity": {"combos.roam.curiosity": 0},
    },
}
