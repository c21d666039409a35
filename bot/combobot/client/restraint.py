"""Limits that a host's rules put on any policy."""

from dataclasses import replace
from typing import Any, cast

from combobot.agent.agent import LoadedAgent
from combobot.agent.policy import Policy
from combobot.client.teams import TeamPlay
from combobot.world.controls import Controls
from combobot.world.observation import Observation
from combobot.world.scene import Scene


class RestrainedAgent:
    """Plays an agent that spares its team-mates and, if need be, never looks up or down."""

    def __init__(self, agent: LoadedAgent, team: int | None, may_look: bool) -> None:
        self.agent = agent
        self._team = None if team is None else TeamPlay(team)
        # The policy is wrapped, not the agent, so that the memory learns what was really done.
        agent.policy = cast(Policy, _RestrainedPolicy(agent.policy, self._team, may_look))

    def act(self, observation: Observation) -> Controls:
        if (team := self._team) is None:
            return self.agent.act(observation)

        def without_mates(scene: Scene) -> Scene:
            assert self.agent.sight.latest is not None
            return team.without_mates(scene, observation.frame, self.agent.sight.latest[0])

        return self.agent.act(observation, correct=without_mates)


class _RestrainedPolicy:
    def __init__(self, policy: Policy, team: TeamPlay | None, may_look: bool) -> None:
        self._policy = policy
        self._team = team
        self._may_look = may_look

    def __getattr__(self, name: str) -> Any:
        return getattr(self._policy, name)

    def act(self, scene: Scene) -> Controls:
        controls = self._policy.act(scene)
        if self._team is not None:
            controls = self._team.hold_fire(scene, controls)
        return controls if self._may_look else replace(controls, look_deg=0.0)

    def reset(self) -> None:
        self._policy.reset()
        if self._team is not None:
            self._team.reset()
