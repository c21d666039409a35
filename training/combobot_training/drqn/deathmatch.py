"""Deathmatches with Combo-Actions, through the runtime's own scheduler."""

import random
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from combobot.arena.host import check_players
from combobot.arena.lag import REAL_LAG_TICS, Lag
from combobot.engine import child
from combobot.engine.lockstep import LockstepGame, lockstep_game, lockstep_guest
from combobot.engine.process import EngineProcess
from combobot.engine.setup import Rules, Setup
from combobot.engine.turns import Lobby
from combobot.perception.truth import Noise, TruthSight
from combobot.policy.assembly import network_sight
from combobot.policy.choosers import ScriptedChooser
from combobot.policy.player import Player
from combobot.policy.profiles import Profile
from combobot.policy.scheduler import Scheduler
from combobot.policy.senses import sensed
from combobot.world.errors import BadInput
from combobot.world.observation import TICS_PER_SECOND, Observation, Status
from combobot.world.scene import Scene
from combobot_training.checkpoint import Checkpoint
from combobot_training.data.maps import TrainingMap
from combobot_training.drqn.actor import Actor, Order, Played, committee
from combobot_training.drqn.settings import LearnerSettings

DEAD_STEP_TICS = 10  # nothing is decided while we are dead, so few of those tics are drawn


@dataclass(frozen=True)
class Deathmatches:
    player: Player  # gives the profile, and the sight when that is from pixels
    maps: tuple[TrainingMap, ...]

    @property
    def network(self) -> str:
        return self.player.profile.network

    def describe(self, settings: LearnerSettings) -> dict[str, object]:
        if settings.games_per_job > 1:
            raise BadInput("games_per_job must be 1: each deathmatch needs its own engine")
        Rules(settings.minutes)
        check_players(1 + settings.copies + settings.bots)
        return {"labels": self.player.profile.combo_names, "maps": [one.key for one in self.maps]}

    def play(self, order: Order, folder: Path) -> list[Played]:
        (number,), settings, profile = order.numbers, order.settings, self.player.profile
        rng = random.Random(order.seed(number))
        maps = random.Random(settings.seed).sample(self.maps, len(self.maps))
        rules = Rules(settings.minutes, settings.respawn_delay_s)
        bots = 0 if settings.is_lonely(number) else settings.bots
        setup = maps[number % len(maps)].game(rules, bots, order.seed(number))
        actor = _actor(order, order.weights, settings.epsilon(number), rng)
        chooser = _Chooser(actor, profile, settings, settings.imitates(number))
        lobby = Lobby.on_free_ports(settings.copies) if settings.copies else None
        with ExitStack() as stack:
            for seat in range(settings.copies):
                weights = rng.choice(order.snapshots) if seat and order.snapshots else order.weights
                arguments = self.player, order, weights, setup, lobby, seat
                stack.enter_context(EngineProcess(f"{__name__}:play_as_rival", *arguments))
            hosted = lockstep_game(setup, not settings.pixels, lobby=lobby, hears=profile.hears)
            game = stack.enter_context(hosted)
            status = _play(game, self.player, chooser, settings, rng)
        actor.save(folder, number)
        return [Played(number, {"frags": status.frags, "deaths": status.deaths})]


def play_as_rival(
    player: Player, order: Order, weights: Path, setup: Setup, lobby: Lobby, seat: int
) -> None:
    rng, settings = random.Random(f"{order.seed(order.numbers[0])}/{seat}"), order.settings
    actor = _actor(order, weights, player.profile.exploration, rng)
    with lockstep_guest(
        setup, lobby, f"copy{seat + 1}", not settings.pixels, player.profile.hears
    ) as game:
        _play(game, player, _Chooser(actor, player.profile, settings, False), settings, rng)


def _actor(order: Order, weights: Path, epsilon: float, rng: random.Random) -> Actor:
    network = committee([Checkpoint.load(weights, order.network)])
    return Actor(network, epsilon, order.settings.rewards, rng)


class _Chooser:
    def __init__(
        self, actor: Actor, profile: Profile, settings: LearnerSettings, obeying: bool
    ) -> None:
        self.actor = actor
        self._names = profile.combo_names
        self._teacher = ScriptedChooser(profile.script, self._names)
        self._senses = settings.design.senses
        self._obeying = obeying

    def choose(self, observation: Observation, scene: Scene) -> int:
        taught = self._teacher.choose(observation, scene)
        status = sensed(scene, self._senses, self._names)
        return self.actor.decide(observation, status, taught, self._obeying)

    def reset(self) -> None:
        self.actor.end_life()
        self._teacher.reset()


def _play(
    game: LockstepGame,
    player: Player,
    chooser: _Chooser,
    settings: LearnerSettings,
    rng: random.Random,
) -> Status:
    labels = TruthSight(rng, Noise())
    lag = Lag(network_sight(player) if settings.pixels else labels, REAL_LAG_TICS, game.velocity)
    scheduler = Scheduler(player.profile, lag, chooser, rng)
    respawn_tic = 0
    for observation in game:
        dead = observation.status.dead
        if not settings.pixels:
            labels.truth = game.truth(survey=scheduler.memory.wants_survey and not dead)
        chooser.actor.observe(observation, game.situation())
        if not dead:
            respawn_tic = observation.tic + settings.respawn_delay_s * TICS_PER_SECOND
        # A game of several players would deadlock on a skipped tic.
        waiting = dead and not settings.copies and observation.tic + DEAD_STEP_TICS < respawn_tic
        game.act(lag.delayed(scheduler.act(observation)), DEAD_STEP_TICS if waiting else 1)
        if waiting or observation.tic % TICS_PER_SECOND == 0:
            child.report(observation.tic)
    return game.status()
