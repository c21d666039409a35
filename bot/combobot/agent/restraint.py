"""Limits that a host's rules put on any policy."""

from dataclasses import replace

from combobot.agent.agent import LoadedAgent
from combobot.agent.teams import TeamPlay
from combobot.world.controls import Controls
from combobot.world.observation import Observation
from combobot.world.scene import Scene


class RestrainedAgent:
    """Plays an agent that spares its team-mates and, if need be, never looks up or down."""

    def __init__(self, agent: LoadedAgent, team: int | None, may_look: bool) -> None:
        self.agent = agent
        self._team = None if team is None else TeamPlay(team)
        self._may_look = may_look

    def act(self, observation: Observation, given: Controls | None = None) -> Controls:
        """`given` is as in `LoadedAgent.act`."""
        if (team := self._team) is None:
            return self.agent.act(observation, given, restrain=self._restrain)
        if observation.status.dead:
            team.reset()

        def without_mates(scene: Scene) -> Scene:
            assert self.agent.sight.latest is not None
            return team.without_mates(scene, observation.frame, self.agent.sight.latest[0])

        return self.agent.act(observation, given, without_mates, self._restrain)

    def _restrain(self, scene: Scene, controls: Controls) -> Controls:
        if self._team is not None:
            controls = self._team.hold_fire(scene, controls)
        return controls if self._may_look else replace(controls, look_deg=0.0)
