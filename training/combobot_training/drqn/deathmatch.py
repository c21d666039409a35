"""Deathmatches with Combo-Actions, through the runtime's own scheduler, on the engine's labels."""

import random
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from combobot.arena.host import check_players, claim_port
from combobot.arena.lag import REAL_LAG_TICS, Lag
from combobot.engine import child
from combobot.engine.lockstep import Lobby, LockstepGame, lockstep_game, lockstep_guest
from combobot.engine.process import EngineProcess
from combobot.engine.setup import Rules, Setup
from combobot.perception.truth import Noise, TruthSight
from combobot.policy.choosers import ScriptedChooser
from combobot.policy.profiles import Profile
from combobot.policy.scheduler import Scheduler
from combobot.world.errors import BadInput
from combobot.world.observation import TICS_PER_SECOND, Observation, Status
from combobot.world.scene import Scene
from combobot_training.checkpoint import Checkpoint
from combobot_training.data.maps import TrainingMap
from combobot_training.drqn.actor import Actor, Order, Played, committee
from combobot_training.drqn.replay import NO_TEACHER
from combobot_training.drqn.settings import LearnerSettings


@dataclass(frozen=True)
class Deathmatches:
    profile: Profile
    maps: tuple[TrainingMap, ...]
    network: str = "supervisor"

    def describe(self, settings: LearnerSettings) -> dict[str, object]:
        if settings.games_per_job > 1:
            raise BadInput("games_per_job must be 1: each deathmatch needs its own engine")
        Rules(settings.minutes)
        check_players(1 + settings.copies + settings.bots)
        return {"labels": self.profile.combo_names, "maps": [one.key for one in self.maps]}

    def play(self, order: Order, folder: Path) -> list[Played]:
        (number,), settings = order.numbers, order.settings
        rng = random.Random(order.seed(number))
        maps = random.Random(settings.seed).sample(self.maps, len(self.maps))
        # Bots need some delay: with none, they kill each other on the spawn points for ever.
        rules = Rules(settings.minutes, respawn_delay_s=1)
        setup = maps[number % len(maps)].game(rules, settings.bots, order.seed(number))
        actor = _actor(order, order.weights, settings.epsilon(number), rng)
        lobby = Lobby(claim_port(0), settings.copies) if settings.copies else None
        with ExitStack() as stack:
            for seat in range(settings.copies):
                weights = rng.choice(order.snapshots) if seat and order.snapshots else order.weights
                arguments = self.profile, order, weights, setup, lobby, seat
                stack.enter_context(EngineProcess(f"{__name__}:play_as_rival", *arguments))
            game = stack.enter_context(lockstep_game(setup, with_truth=True, lobby=lobby))
            status = _play(game, self.profile, actor, settings.imitates(number), rng)
        actor.save(folder, number)
        return [Played(number, {"frags": status.frags, "deaths": status.deaths})]


def play_as_rival(
    profile: Profile, order: Order, weights: Path, setup: Setup, lobby: Lobby, seat: int
) -> None:
    rng = random.Random(f"{order.seed(order.numbers[0])}/{seat}")
    with lockstep_guest(setup, lobby, f"copy{seat + 1}", with_truth=True) as game:
        _play(game, profile, _actor(order, weights, profile.exploration, rng), False, rng)


def _actor(order: Order, weights: Path, epsilon: float, rng: random.Random) -> Actor:
    network = committee([Checkpoint.load(weights, order.network)])
    return Actor(network, epsilon, order.settings.rewards, rng)


class _Chooser:
    def __init__(self, actor: Actor, teacher: ScriptedChooser | None) -> None:
        self._actor = actor
        self._teacher = teacher

    def choose(self, observation: Observation, scene: Scene) -> int:
        taught = self._teacher.choose(observation, scene) if self._teacher else NO_TEACHER
        return self._actor.decide(observation, taught)

    def reset(self) -> None:
        self._actor.end_life()
        if self._teacher:
            self._teacher.reset()


def _play(
    game: LockstepGame, profile: Profile, actor: Actor, imitating: bool, rng: random.Random
) -> Status:
    sight = TruthSight(rng, Noise())
    lag = Lag(sight, REAL_LAG_TICS, game.velocity)
    teacher = ScriptedChooser(profile.script, profile.combo_names) if imitating else None
    scheduler = Scheduler(profile, lag, _Chooser(actor, teacher), rng)
    for observation in game:
        sight.truth = game.truth()
        actor.observe(observation, sight.truth.situation)
        game.act(lag.delayed(scheduler.act(observation)))
        if observation.tic % TICS_PER_SECOND == 0:
            child.report(observation.tic)
    return game.status()
