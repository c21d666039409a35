"""What keeps a player quick and its account true, against the real engine."""

import pytest

from combobot.engine.process.parent import call_in_child
from combobot.engine.setup import Bot, GameFiles, Rules, Setup
from combobot.world.controls import Controls, held_legs
from lag_probes import first_steps, play_blindly
from rooms import DEADLY, write_rooms


def test_keys_and_deltas_add_up_to_a_movement_and_keys_alone_to_its_held_part(tmp_path):
    wad = write_rooms(tmp_path / "room.wad", [(900, {})], 400)
    all_legs = [1 + 0j, -1 - 1j, 0.6 + 1j, -0.3 - 0.5j, 0.2 + 0.3j]
    whole, held = call_in_child(
        first_steps, Setup(GameFiles.checked(wad), "map01", bots=0), all_legs
    )
    assert [one / whole[0] for one in whole] == pytest.approx(all_legs, abs=0.01)
    assert [one / whole[0] for one in held] == pytest.approx([*map(held_legs, all_legs)], abs=0.01)


def test_a_floor_that_kills_at_the_spawn_gives_deaths_and_suicides(tmp_path):
    wad = write_rooms(tmp_path / "room.wad", [(900, DEADLY)], 400)
    rules = Rules(0.1, respawn_delay_s=1, game_args="+sv_respawnprotect 0")
    setup = Setup(GameFiles.checked(wad), "map01", rules, 0)
    report, score = call_in_child(play_blindly, setup, Controls())
    assert report.deaths == score.deaths
    assert report.deaths == report.suicides == -report.frags >= 5 and report.team_kills == 0


def test_our_team_kills_and_deaths_are_the_hosts_though_we_miss_most_tics(tmp_path):
    """We spin and fire rockets, in a small room full of both teams."""
    room = {"start": 100, "more_starts": range(180, 700, 80), "pickup": 2003}
    wad = write_rooms(tmp_path / "room.wad", [(700, {})], **room)
    rules = Rules(2, respawn_delay_s=0, teams=2, game_args="+team 0 +sv_infiniteammo 1")
    bots = tuple(Bot(f"Bot{number}", 0, team=number % 2) for number in range(6))
    setup = Setup(GameFiles.checked(wad), "map01", rules, bots, seed=1)
    report, score = call_in_child(play_blindly, setup, Controls(0.5, 0, 20, attack=True), 5)
    assert (report.team_kills, report.deaths) == (score.team_kills, score.deaths)
    assert report.team_kills >= 3
