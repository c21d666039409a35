"""The shipped profiles must still win fights."""

import pytest

from combobot.engine.process.parent import call_in_child
from combobot.engine.setup import GameFiles, Rules, Setup
from probes import race_to


@pytest.mark.parametrize("profile", ["champion", "ace"])
def test_it_frags_faster_than_it_dies(profile):
    """Another processor's rounding makes this a different game, so the limits leave a margin."""
    setup = Setup(GameFiles.checked(), "map02", Rules(minutes=2, respawn_delay_s=1), seed=1)
    last = call_in_child(race_to, 8, profile, setup)
    print(f"{last.status.frags} frags and {last.status.deaths} deaths by tic {last.tic}")
    assert last.status.frags >= 8 > last.status.deaths
