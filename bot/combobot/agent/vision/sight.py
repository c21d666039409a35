"""Scenes from pixels."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path
from typing import Protocol

from combobot.agent.vision.camera import compose_scene, resized
from combobot.agent.vision.detector import Detector, clipped, reads_band
from combobot.agent.vision.model import Model, open_alike
from combobot.agent.vision.sparks import with_protection
from combobot.world.detections import DEPTH_PASS_TICS, Detection, Space
from combobot.world.kinds import ENEMY, MISSILES
from combobot.world.observation import FRAME_HEIGHT, FRAME_WIDTH, PLAIN, Observation, Rendering
from combobot.world.scene import Scene

STRIP_STEP_PX = 32  # A sight network's coarsest cells are this wide, in its own frame's pixels.
MARGIN_PX = 20  # A strip reaches at least this far beyond the threats.
FIGHT_SCORE = 0.3  # With an enemy of this score in view, only so many pickups get a close look.
FIGHT_PICKUPS = 1
UNPROTECTED_CHANCE = 0.15
SPARKS_EVERY_TICS = 3
WATCHFUL_CROPS = 3

_THREATS = frozenset((ENEMY, *MISSILES))


class Attention(Enum):
    """What a player needs to see between two depth passes."""

    NOTHING = 0  # It cannot shoot for a while.
    THREATS = 1  # These are the enemies and missiles of the last look.
    NEWCOMERS = 2  # Without any threats, it also watches for new ones.


@dataclass(frozen=True)
class Cadence:
    """How many tics lie between two looks of a sight network's."""

    quiet_tics: int
    watchful_tics: float  # This holds while the player watches for newcomers.
    alert_tics: int  # This holds while a threat is in view.
    lingering_tics: int  # The alert outlasts the threat, so that one miss does not end a track.
    plain_px: float  # A strip whose threats are all this tall goes without the refiner.


FULL_CADENCE = Cadence(DEPTH_PASS_TICS, 2, 1, 0, math.inf)
FAST_CADENCE = Cadence(4, math.inf, 2, 2, 22)


class Sight(Protocol):
    """A source of scenes: the networks or, in a lockstep game, the engine's labels."""

    provider: str  # This says what computes the scenes, such as onnxruntime's execution provider.
    rendering: Rendering
    depth_pass_tics: int  # The memory asks for a depth pass this often.
    latest: tuple[tuple[Detection, ...], Space] | None  # The last scene was made from these.

    def see(self, observation: Observation, depth_pass: bool, attention: Attention) -> Scene:
        """Without `depth_pass`, the distances and the pitch may be those of the last pass."""


class NetworkSight(ABC):
    depth_pass_tics = DEPTH_PASS_TICS

    def __init__(self, models: Sequence[Model], rendering: Rendering) -> None:
        self.models, self.rendering = models, rendering
        self.provider, self.arithmetic = models[0].provider, models[0].arithmetic
        self.latest: tuple[tuple[Detection, ...], Space] | None = None

    def see(
        self,
        observation: Observation,
        depth_pass: bool = True,
        attention: Attention = Attention.THREATS,
    ) -> Scene:
        boxes, space = self.look(observation, depth_pass or self.latest is None, attention)
        if space is None:
            assert self.latest is not None
            space = self.latest[1]
        self.latest = tuple(boxes), space
        return compose_scene(observation.status, *self.latest)

    @abstractmethod
    def look(
        self, observation: Observation, depth_pass: bool, attention: Attention
    ) -> tuple[list[Detection], Space | None]: ...


class JointSight(NetworkSight):
    """One network gives both the boxes and the free space.

    It sees the whole frame on every depth pass. In between it follows the threats that it knows of
    in a strip of the frame. Without any, it leaves the tics out, or looks for new threats alone.
    """

    def __init__(
        self,
        model: Model,
        min_score: float,
        refiner: Model | None = None,
        sparks: Model | None = None,
    ) -> None:
        rendering = Rendering(reads_band(model), frozenset(["particles"] if sparks else []))
        super().__init__([one for one in (model, refiner, sparks) if one], rendering)
        self.detector, self._sparks = Detector(model, min_score, refiner), sparks
        self._cadence = FULL_CADENCE if rendering.sharp else FAST_CADENCE
        self._step_px = STRIP_STEP_PX * FRAME_WIDTH // model.frame_width if model.int8 else None
        self.depth_pass_tics = self._cadence.quiet_tics
        self._alert_tics = self._following_tics = range(0)
        self._threats: list[Detection] = []
        self._looked_tic = self._judged_tic = 0

    def look(
        self, observation: Observation, depth_pass: bool, attention: Attention
    ) -> tuple[list[Detection], Space | None]:
        tic, cadence = observation.tic, self._cadence
        between = not depth_pass and tic in self._following_tics
        if between and tic - self._looked_tic < self._gap_tics(attention):
            return [], None
        if between and self._step_px:
            found, space, followed = self._follow(observation, self._step_px), None, True
        else:
            pictures, followed = (observation.frame, observation.band), False
            found, space = self.detector.look(*pictures, depth_pass, _fewer_pickups_in_a_fight)
            # The next pass may come one tic late.
            self._following_tics = range(tic + 1, tic + cadence.quiet_tics + 1)
        found, self._looked_tic = clipped(found, (FRAME_HEIGHT, FRAME_WIDTH)), tic
        if self._sparks:
            found = self.judge_sparks(found, observation, followed)
        if threats := [box for box in found if box.kind in _THREATS]:
            self._threats, self._alert_tics = threats, range(tic, tic + 1 + cadence.lingering_tics)
        elif tic not in self._alert_tics:
            self._threats = []
        return found, space

    def _gap_tics(self, attention: Attention) -> float:
        if self._threats and attention is not Attention.NOTHING:
            return self._cadence.alert_tics
        if attention is Attention.NEWCOMERS and self._step_px:
            return self._cadence.watchful_tics
        return self._cadence.quiet_tics if attention is Attention.THREATS else math.inf

    def judge_sparks(
        self, found: list[Detection], observation: Observation, followed: bool
    ) -> list[Detection]:
        """Nobody gains protection in view, so the unprotected are judged anew only now and then.

        A look at the whole frame is the slowest tic already, so it judges only newcomers.
        """
        if self._sparks is None or observation.band is None:
            return found
        known = self._threats
        if not 0 <= observation.tic - self._judged_tic < SPARKS_EVERY_TICS + (not followed):
            known, self._judged_tic = [], observation.tic
        kept, doubtful = list[Detection](), list[Detection]()
        for box in found:
            chance = _last_chance(box, known) if box.kind == ENEMY else 0.0
            if chance is None or (followed and chance >= UNPROTECTED_CHANCE):
                doubtful.append(box)
            else:
                kept.append(replace(box, protected=chance) if chance else box)
        return kept + with_protection(self._sparks, doubtful, observation.frame, observation.band)

    def _follow(self, observation: Observation, step_px: int) -> list[Detection]:
        pictures = observation.frame, observation.band
        columns, crops = (0, FRAME_WIDTH), WATCHFUL_CROPS
        if threats := self._threats:
            refines = any(box.height < self._cadence.plain_px for box in threats)
            columns, crops = strip_round(threats, step_px), refines * (len(threats) + 1)
        return self.detector.threats_between(*columns, *pictures, lambda boxes: boxes[:crops])


def _fewer_pickups_in_a_fight(proposals: list[Detection]) -> list[Detection]:
    enemies = [box for box in proposals if box.kind == ENEMY]
    if not enemies or enemies[0].score < FIGHT_SCORE:
        return proposals
    return enemies + [box for box in proposals if box.kind != ENEMY][:FIGHT_PICKUPS]


def _last_chance(enemy: Detection, threats: Sequence[Detection]) -> float | None:
    """Return the chance of protection that this enemy had a moment ago, if it was in view."""
    alike = (
        one.protected
        for one in threats
        if one.kind == ENEMY and abs(one.x - enemy.x) < MARGIN_PX
        if 0.7 < one.height / enemy.height < 1.4
    )
    return max(alike, default=None)


def strip_round(threats: Sequence[Detection], step_px: int) -> tuple[int, int]:
    """Return the columns between which the threats will next be, a whole number of steps apart.

    The crosshair is among them, because a threat moves there as we turn to it.
    """
    left = min(FRAME_WIDTH / 2, *(box.x for box in threats))
    right = max(FRAME_WIDTH / 2, *(box.x + box.width for box in threats))
    left, right = max(left - MARGIN_PX, 0), min(right + MARGIN_PX, FRAME_WIDTH)
    width = min(math.ceil((right - left) / step_px) * step_px, FRAME_WIDTH)
    start = min(max(2 * round((left + right - width) / 4), 0), FRAME_WIDTH - width)
    return start, start + width


class SeparateSight(NetworkSight):
    """A detector gives the boxes, and a depth network the free space."""

    def __init__(self, detector: Model, depth: Model, min_score: float) -> None:
        super().__init__([detector, depth], PLAIN)
        self._detector, self._depth = Detector(detector, min_score), depth

    def look(
        self, observation: Observation, depth_pass: bool, attention: Attention
    ) -> tuple[list[Detection], Space | None]:
        found = self._detector(observation.frame)
        if not depth_pass:
            return found, None
        small = resized(observation.frame, self._depth.frame_height, self._depth.frame_width)
        depth, walk, pitch = self._depth(frame=small)
        return found, Space(depth, walk, pitch.item())


def open_sight(
    paths: Sequence[Path], device: str, min_score: float, sparks: Path | None = None
) -> NetworkSight:
    """`paths` are as `vision_paths` gives them. Sparks show only on the larger screen."""
    first, *rest = open_alike(paths, device)
    if first.metadata.network != "sight":
        return SeparateSight(first, rest[0], min_score)
    # The sparks network is too small to gain from a GPU.
    judge = Model(sparks, "sparks", "cpu") if sparks and reads_band(first) else None
    return JointSight(first, min_score, rest[0] if rest else None, judge)
