"""One tick of the agent: vision, memory, then the policy."""

import logging
import random
from collections.abc import Callable
from dataclasses import replace

from combobot.agent.ace.own_policy import OwnNetwork
from combobot.agent.ace.policy import AceNetwork, AcePolicy, Network
from combobot.agent.combos import user_code
from combobot.agent.combos.choosers import AddedFirst, Chooser, RandomChooser, ScriptedChooser
from combobot.agent.combos.scripts import amended
from combobot.agent.combos.supervisor import Supervisor
from combobot.agent.difficulty import (
    DIFFICULTIES,
    FULL,
    Difficulty,
    Handicap,
    find_difficulty,
)
from combobot.agent.memory.memory import Memory
from combobot.agent.policy import Policy
from combobot.agent.profiles import Profile
from combobot.agent.shooting.shoot import Gunnery
from combobot.agent.spec import AgentSpec
from combobot.agent.vision.model import CPU_INT8, Model
from combobot.agent.vision.sight import Attention, NetworkSight, Sight, open_sight
from combobot.support import debug_log
from combobot.support.errors import BadInput
from combobot.world.controls import Controls
from combobot.world.observation import SPAWN_FREEZE_TICS, Observation, Rendering, Status
from combobot.world.scene import Scene

log = logging.getLogger(__name__)

STANDING = Controls()


class LoadedAgent:
    """Turns observations into controls. It handles deaths, respawns and memory for any policy."""

    def __init__(
        self,
        profile: Profile,
        sight: Sight,
        policy: Policy,
        rng: random.Random,
        difficulty: Difficulty = DIFFICULTIES[FULL],
    ) -> None:
        self.profile = profile
        self.sight = sight
        self.memory = self._new_memory()
        self.policy = policy
        self.doing = "nothing"
        self.scene: Scene | None = None  # The last one. There is none while we are dead.
        self._handicap = Handicap(difficulty, rng)
        self._status = Status()
        self._frozen_tics = 0
        debug_log.attach(log)

    @property
    def rendering(self) -> Rendering:
        return self.sight.rendering

    def reset(self) -> None:
        """Forget this life. What was learnt about the match stays."""
        self.scene = None
        self.memory.reset()
        self.policy.reset()

    def start_over(self) -> None:
        """Forget everything, as for a new match."""
        self.memory = self._new_memory()
        self._frozen_tics = 0
        self.reset()

    def _new_memory(self) -> Memory:
        return Memory(self.profile.tracker, self.sight.depth_pass_tics)

    def act(
        self,
        observation: Observation,
        given: Controls | None = None,
        correct: Callable[[Scene], Scene] | None = None,
        restrain: Callable[[Scene, Controls], Controls] | None = None,
    ) -> Controls:
        """Play one tic.

        `given` is what the engine gets in place of our answer, as in a replay. `correct` changes
        the scene before the memory gets it, which is how a lockstep game imitates lag.
        `restrain` holds the policy's answer to a host's rules.
        """
        before, now = self._status, observation.status
        self._status = now
        # The counter also tells of a death whose tics the caller skipped.
        if now.deaths != before.deaths or now.dead != before.dead:
            self.reset()
        if now.dead:
            self._now_doing("dead", observation.tic)
            self._frozen_tics = SPAWN_FREEZE_TICS
            return Controls(use=observation.tic % 2 == 0)  # Not every host forces a respawn.

        if self.profile.reflexes:
            self.memory.busy = observation.tic >= self.policy.next_decision_tic
        scene = self.sight.see(observation, self.memory.wants_depth_pass, self._attention())
        scene = self.memory.follow(observation, correct(scene) if correct else scene)
        self.scene = scene = self._handicap.applied(scene)
        scene.doing, scene.tic, scene.frame = self.doing, observation.tic, observation.frame
        controls = STANDING
        if self._frozen_tics < scene.motion.lag_tics:
            controls = self._decide(scene)
            controls = restrain(scene, controls) if restrain else controls
            self._now_doing(self.policy.doing, observation.tic)
        self._frozen_tics -= 1
        self.memory.acted(given or controls)
        return controls

    def _attention(self) -> Attention:
        """With reflexes, the looks go where we could shoot, or are about to decide."""
        if not self.profile.reflexes:
            return Attention.THREATS
        if not self.memory.reloads:
            return Attention.NEWCOMERS
        last = self.scene
        wanted = last is not None and (last.glimpses or (last.enemies and self.memory.busy))
        return Attention.THREATS if wanted else Attention.NOTHING

    def _decide(self, scene: Scene) -> Controls:
        try:
            return self.policy.act(scene)
        except Exception as error:
            profile, script = self.profile, amended(self.profile.script)
            parts = *profile.combos, profile.shoot, script.rules, *dict(script.added).values()
            if users_error := user_code.located(error, parts):
                raise users_error from error
            raise

    def _now_doing(self, name: str, tic: int) -> None:
        if name != self.doing:
            log.debug("tic %d: %s -> %s", tic, self.doing, name)
            self.doing = name


def load_agent(spec: AgentSpec, seed: int | None = None, sight: Sight | None = None) -> LoadedAgent:
    """Load and warm up the networks. The result plays from pixels alone."""
    profile, rng = spec.profile, random.Random(seed)
    sight = sight or load_sight(spec, profile.particles)
    policy = load_policy(spec, profile, rng)
    return LoadedAgent(profile, sight, policy, rng, find_difficulty(spec.skill))


def load_sight(spec: AgentSpec, particles: bool = False) -> NetworkSight:
    """With `particles`, it asks the engine to draw them, and looks for spawn protection."""
    sparks = spec.sparks if particles else None
    return open_sight(spec.vision, spec.device, spec.profile.tracker.min_score, sparks)


def load_policy(spec: AgentSpec, profile: Profile, rng: random.Random) -> Policy:
    if profile.own_policy is not None:
        return _as_the_ace(OwnNetwork(profile.own_policy), profile, rng)
    if profile.chooser == "script":
        return profile.scheduler(ScriptedChooser(profile.script, profile.combo_names), rng)
    if profile.network == "ace" and spec.supervisor is not None:
        # The network is too small to gain from a GPU.
        network = AceNetwork(Model(spec.supervisor, "ace", CPU_INT8), profile.temperature, rng)
        return _as_the_ace(network, profile, rng)
    script, model = amended(profile.script), None
    added = dict(script.added)
    if spec.supervisor is not None:
        model = Model(spec.supervisor, profile.network, spec.device)
        for name in set(model.metadata.labels) - set(script.left_out):
            added.pop(name, None)  # A network that was trained with it chooses it by itself.
    rest = replace(profile, combos=tuple(one for one in profile.combos if one.name not in added))
    chooser: Chooser = RandomChooser(len(rest.combos), rng)
    if model is not None:
        chooser = Supervisor(model, rest, rng)
    if added:
        chooser = AddedFirst(added, chooser, rest.combo_names, profile.combo_names)
    return profile.scheduler(chooser, rng)


def _as_the_ace(network: Network, profile: Profile, rng: random.Random) -> AcePolicy:
    if not isinstance(profile.shoot, Gunnery):
        raise BadInput("a profile whose network is the ace must keep the ace's `shoot`")
    return AcePolicy(network, profile.shoot, profile.combos, profile.script, rng, profile.reflexes)


def check_agent(spec: AgentSpec) -> str:
    """Load the agent's models, which raises if they are faulty, and return their provider."""
    return load_agent(spec).sight.provider
