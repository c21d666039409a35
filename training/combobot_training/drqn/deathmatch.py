"""Deathmatches with Combo-Actions, through the runtime's own scheduler."""

import random
from contextlib import ExitStack, chdir
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import mkdtemp

from combobot.agent.agent import LoadedAgent, load_sight
from combobot.agent.combos.choosers import ScriptedChooser
from combobot.agent.combos.features import read_features
from combobot.agent.profiles import Profile
from combobot.agent.spec import AgentSpec
from combobot.agent.vision.sight import Sight
from combobot.engine.lockstep import LockstepGame, lockstep_game, lockstep_guest
from combobot.engine.process.cleanup import stop_engine
from combobot.engine.process.parent import EngineProcess
from combobot.engine.setup import Rules, Setup
from combobot.engine.turns import Lobby
from combobot.lockstep.labels import LabelSight, Noise
from combobot.lockstep.lag import REAL_LAG_TICS, Lag
from combobot.lockstep.loop import play
from combobot.world.controls import Controls
from combobot.world.observation import PLAIN, TICS_PER_SECOND, Observation, Rendering, Status
from combobot.world.scene import Scene
from combobot_training.common.checkpoint import Checkpoint
from combobot_training.common.maps import TrainingMap, describe_maps
from combobot_training.drqn.actor import Actor, GameRequest, Scores, load_ensemble
from combobot_training.drqn.replay import NO_TEACHER
from combobot_training.drqn.settings import LearnerSettings

DEAD_STEP_TICS = 10  # Nothing is decided while we are dead, so few of those tics are drawn.


@dataclass(frozen=True)
class Deathmatches:
    player: AgentSpec  # It gives the profile, and the networks when we play from pixels.
    maps: tuple[TrainingMap, ...]

    @property
    def network(self) -> str:
        return self.player.profile.network

    def describe(self, settings: LearnerSettings) -> dict[str, object]:
        return {"labels": self.player.profile.combo_names, **describe_maps(self.maps)}

    def play(self, request: GameRequest, folder: Path) -> dict[int, Scores]:
        played = {}
        for number in request.numbers:
            with chdir(mkdtemp(dir=".")):  # Each engine needs an empty folder.
                played[number] = self._play_game(request, number, folder)
        return played

    def _play_game(self, request: GameRequest, number: int, folder: Path) -> Scores:
        settings, profile = request.settings, self.player.profile
        rng = random.Random(request.seed(number))
        maps = random.Random(settings.seed).sample(self.maps, len(self.maps))
        rules = Rules(settings.minutes, settings.respawn_delay_s)
        bots = 0 if settings.is_lonely(number) else settings.bots
        setup = maps[number % len(maps)].game(rules, bots, request.seed(number))
        actor = _actor(request, request.weights, settings.epsilon(number), rng)
        chooser = _Chooser(actor, profile, settings, settings.imitates(number))
        lobby = Lobby.on_free_ports(settings.copies) if settings.copies else None
        with ExitStack() as stack:
            for seat in range(settings.copies):
                weights = (
                    rng.choice(request.snapshots) if seat and request.snapshots else request.weights
                )
                arguments = self.player, request, weights, setup, lobby, seat
                stack.enter_context(EngineProcess(play_as_rival, *arguments))
            sight = load_sight(self.player) if settings.pixels else None
            rendering = sight.rendering if sight else Rendering(rough=settings.rough)
            hosted = lockstep_game(setup, sight is None, rendering, lobby, profile.hears)
            game = stack.enter_context(hosted)
            status = _play(game, self.player, sight, chooser, settings, rng)
        stop_engine(game.game.get_instance_id())
        actor.save(folder, number)
        return {"frags": status.frags, "deaths": status.deaths}


def play_as_rival(
    player: AgentSpec, request: GameRequest, weights: Path, setup: Setup, lobby: Lobby, seat: int
) -> None:
    rng, settings = random.Random(f"{setup.seed}/{seat}"), request.settings
    actor = _actor(request, weights, player.profile.exploration, rng)
    sight = load_sight(player) if settings.pixels else None
    rendering = sight.rendering if sight else PLAIN
    with lockstep_guest(
        setup, lobby, f"copy{seat + 1}", sight is None, rendering, player.profile.hears
    ) as game:
        _play(game, player, sight, _Chooser(actor, player.profile, settings, False), settings, rng)


def _actor(request: GameRequest, weights: Path, epsilon: float, rng: random.Random) -> Actor:
    network = load_ensemble([Checkpoint.load(weights, request.network)])
    return Actor(network, epsilon, request.settings.rewards, rng)


class _Chooser:
    def __init__(
        self, actor: Actor, profile: Profile, settings: LearnerSettings, obeying: bool
    ) -> None:
        self.actor = actor
        self._names = profile.combo_names
        self._teacher = ScriptedChooser(profile.script, self._names)
        self._is_taught = settings.is_taught
        self._senses = settings.design.senses
        self._obeying = obeying

    def choose(self, scene: Scene) -> int:
        taught = self._teacher.choose(scene) if self._is_taught else NO_TEACHER
        status = read_features(scene, self._senses, self._names)
        return self.actor.decide(scene, status, taught, self._obeying)

    def reset(self) -> None:
        self.actor.end_life()
        self._teacher.reset()


def _play(
    game: LockstepGame,
    player: AgentSpec,
    sight: Sight | None,
    chooser: _Chooser,
    settings: LearnerSettings,
    rng: random.Random,
) -> Status:
    sight = sight or LabelSight(game, rng, Noise())
    agent = LoadedAgent(player.profile, sight, player.profile.scheduler(chooser, rng), rng)
    lag, respawn_tic = Lag(REAL_LAG_TICS if settings.hold_tics == 1 else 1, game.velocity), 0

    def decide(observation: Observation) -> Controls:
        chooser.actor.observe(observation, game.situation())
        controls = agent.act(observation, correct=lag.corrected)
        return replace(controls, turn_deg=controls.turn_deg * settings.hold_tics)

    def hold_tics(observation: Observation) -> int:
        nonlocal respawn_tic
        if not observation.status.dead:
            respawn_tic = observation.tic + settings.respawn_delay_s * TICS_PER_SECOND
            return settings.hold_tics
        waiting = not settings.copies and observation.tic + DEAD_STEP_TICS < respawn_tic
        return DEAD_STEP_TICS if waiting else 1

    for _ in play(game, decide, lag, hold_tics):
        pass
    return game.status()
