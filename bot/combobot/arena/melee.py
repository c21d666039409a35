"""A lockstep match from pixels among several of our players, each with its engine in a child."""

from contextlib import ExitStack
from dataclasses import dataclass

from combobot.arena.lag import REAL_LAG_TICS
from combobot.arena.lockstep import play_out
from combobot.client.report import Report
from combobot.engine.lockstep import lockstep_game, lockstep_guest
from combobot.engine.process import EngineProcess
from combobot.engine.setup import Setup
from combobot.engine.turns import Lobby
from combobot.jobs.job import STALL_S, Workplace
from combobot.policy.assembly import assemble
from combobot.policy.player import Player
from combobot.world.errors import EngineLost


@dataclass(frozen=True)
class Melee:
    setup: Setup
    players: tuple[Player, ...]
    host: int = 0  # which of them; let it go round, in case the seat matters


def play_melee(melee: Melee, workplace: Workplace) -> list[Report]:
    """Each player's own account, in their order."""
    lobby = Lobby.on_free_ports(len(melee.players) - 1)
    with ExitStack() as stack:
        seats = [
            stack.enter_context(EngineProcess(f"{__name__}:sit", melee, lobby, number))
            for number in range(len(melee.players))
        ]
        while waiting := [seat for seat in seats if not seat.finished]:
            workplace.check()
            for seat in waiting:
                seat.wait(0.1 / len(waiting))
            if min(seat.silent_s for seat in waiting) > STALL_S:
                raise EngineLost(f"the engines froze for {STALL_S:.0f} s")
        return [seat.result for seat in seats]


def sit(melee: Melee, lobby: Lobby, number: int) -> Report:
    setup = melee.setup
    assembly = assemble(melee.players[number], (setup.seed or 0) + number)
    hears = assembly.scheduler.profile.hears
    with (
        lockstep_game(setup, with_truth=False, lobby=lobby, hears=hears)
        if number == melee.host
        else lockstep_guest(setup, lobby, f"guest{number}", with_truth=False, hears=hears)
    ) as game:
        return play_out(game, assembly, REAL_LAG_TICS)
