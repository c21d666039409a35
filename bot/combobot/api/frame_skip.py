"""Playing with one frame and one action for several tics.

The agent is made to see every tic. With a frame skip, its policy is shown where things will be
when the action ends, and its memory is told of each tic in which the action was held.
"""

import random
from dataclasses import replace

from combobot.agent.agent import LoadedAgent
from combobot.agent.difficulty import Difficulty
from combobot.agent.memory.tracker import TrackerSettings
from combobot.agent.shooting.aim import MAX_SPEED
from combobot.world.controls import Controls, wrap_deg
from combobot.world.geometry import bearing_of, vector
from combobot.world.observation import Observation
from combobot.world.scene import Enemy, Scene


def tracker_for(settings: TrackerSettings, tics: int) -> TrackerSettings:
    """Between frames that are further apart, enemies move further and a guess is worth less."""

    def compounded(gain: float) -> float:
        return 1 - (1 - gain) ** tics

    if tics == 1:
        return settings
    return replace(
        settings,
        gate_units=settings.gate_units * tics**0.5,
        bridge_tics=max(settings.bridge_tics, tics),
        bearing_gain=compounded(settings.bearing_gain),
        bearing_rate_gain=compounded(settings.bearing_rate_gain),
        range_gain=compounded(settings.range_gain),
        range_rate_gain=compounded(settings.range_rate_gain),
    )


class FrameSkipper(LoadedAgent):
    """An agent with another's networks and policy, for steps of up to `tics` tics."""

    def __init__(
        self, base: LoadedAgent, difficulty: Difficulty, rng: random.Random, tics: int
    ) -> None:
        self.most_tics = self._tics = tics
        self._trusts_glimpses = difficulty == Difficulty()
        self._attacked = False
        profile = replace(base.profile, tracker=tracker_for(base.profile.tracker, tics))
        # The reaction time is counted in frames.
        difficulty = replace(difficulty, reaction_tics=difficulty.reaction_tics // tics)
        super().__init__(profile, base.sight, base.policy, rng, difficulty)

    def step(self, observation: Observation, tics: int) -> Controls:
        """The controls to hold for this many tics. Their turn is that of all the tics together."""
        self._tics = tics
        controls = self.act(observation)
        if self.scene is None:
            return controls
        held = replace(controls, turn_deg=0.0, look_deg=0.0, weapon_slot=None)
        for _ in range(tics - 1):
            self.memory.acted(held)
        # The turn is spread over the tics, so the legs are set for the view's mean direction.
        turn_deg = wrap_deg(controls.turn_deg)
        return replace(controls.turning(turn_deg * (tics + 1) / (2 * tics)), turn_deg=turn_deg)

    def _decide(self, scene: Scene) -> Controls:
        """Ask the policy once for each tic, so that what it counts in tics keeps time."""
        scene = self._foreseen(scene)
        answers = [super()._decide(scene)]
        scene = replace(scene, known=replace(scene.known, hit=False))
        for later in range(1, self._tics):
            answers.append(super()._decide(replace(scene, tic=scene.tic + later)))
        # A trigger that is tapped within a step can only be tapped from one step to the next.
        pulls = [one.attack for one in answers]
        self._attacked = all(pulls) or (any(pulls) and not self._attacked)
        # A glance aside would last the whole step, so a step with a shot in it has none.
        # Otherwise the last turn counts, since the ace turns only on the tics of its decisions.
        shots = [one for one in answers if one.attack]
        chosen = (shots or [one for one in answers if one.turn_deg] or answers)[-1]
        return replace(
            chosen,
            attack=self._attacked,
            use=any(one.use for one in answers),
            weapon_slot=next((one.weapon_slot for one in answers if one.weapon_slot), None),
        )

    def _foreseen(self, scene: Scene) -> Scene:
        """The scene with its enemies where they will be in the step's last tic."""
        motion, ahead_tics = scene.motion, self._tics - 1

        def moved(enemy: Enemy) -> Enemy:
            sideways = min(max(enemy.rightward_speed, -MAX_SPEED), MAX_SPEED)
            speed = vector(enemy.bearing_deg + 90, sideways) - motion.velocity
            place = vector(enemy.bearing_deg, enemy.range_units) + ahead_tics * speed
            return replace(enemy, bearing_deg=bearing_of(place), range_units=max(1.0, abs(place)))

        # A second look would take a whole step, so an enemy that was seen once is believed.
        enemies = scene.enemies or (scene.glimpses if self._trusts_glimpses else ())
        return replace(
            scene,
            enemies=tuple(map(moved, enemies)),
            # The lag is measured between frames, so it includes the tics just allowed for.
            motion=replace(motion, lag_tics=max(1, motion.lag_tics - ahead_tics)),
        )
