"""The engines of a lockstep game between an outside agent and our bot. Each runs in a child."""

from itertools import count

from combobot.agent.agent import load_agent
from combobot.agent.spec import AgentSpec
from combobot.engine.lockstep import lockstep_game, lockstep_guest
from combobot.engine.process import child
from combobot.engine.setup import Setup
from combobot.engine.turns import Lobby
from combobot.lockstep.loop import play, play_to_the_end
from combobot.world.controls import Controls
from combobot.world.observation import Observation, Status


def host(setup: Setup, lobby: Lobby, frame_skip: int) -> Status:
    """Report every `frame_skip`th observation, and hold the controls that come back."""
    tics, held = count(), Controls()

    def ask_the_parent(observation: Observation) -> Controls:
        nonlocal held
        if next(tics) % frame_skip == 0:
            child.report(observation)
            order = child.next_order()
            assert isinstance(order, Controls)
            held = order
        return held

    with lockstep_game(setup, with_truth=False, lobby=lobby) as game:
        for _ in play(game, ask_the_parent):
            pass
        return game.status()


def spar(setup: Setup, lobby: Lobby, spec: AgentSpec, seat: int) -> None:
    agent = load_agent(spec, seed=(setup.seed or 0) + seat)
    with lockstep_guest(
        setup, lobby, f"combobot{seat + 1}", with_truth=False, hears=agent.profile.hears
    ) as game:
        play_to_the_end(game, agent)
