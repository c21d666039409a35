"""Reading the engine's labels, depth buffer and sectors into a `Truth`."""

import math
from functools import cached_property

import numpy as np
import vizdoom
from numpy.typing import NDArray
from vizdoom import GameVariable

from combobot.engine.files.map_lines import Lines
from combobot.engine.floorplan import FloorPlan
from combobot.engine.screen import Screen
from combobot.engine.setup import Setup
from combobot.world import kinds
from combobot.world.detections import Detection, Situation, Space, Truth
from combobot.world.geometry import DEPTH_COLUMNS, DEPTH_ROWS, FOCAL_Y_PX, WALK_BEARINGS_DEG
from combobot.world.observation import FRAME_HEIGHT, FRAME_WIDTH, PROTECTED_TICS, SLOTS, Rendering

UNITS_PER_DEPTH_STEP = 7.45
# The engine caps a wall's depth at a limit that grows with the screen's height. On the rough
# screen, a wall at that limit is given a typical distance for far walls.
ROUGH_LIMIT_STEPS, FAR_WALL_STEPS = 63, 105

_KIND_BY_NAME = {
    "Shotgun": "shotgun",
    "SuperShotgun": "super_shotgun",
    "Chaingun": "chaingun",
    "RocketLauncher": "rocket_launcher",
    "PlasmaRifle": "plasma_rifle",
    "BFG9000": "bfg",
    "HealthBonus": kinds.BONUS,
    "ArmorBonus": kinds.BONUS,
    "Soulsphere": kinds.HEALTH,
    "Megasphere": kinds.HEALTH,
    "Berserk": kinds.HEALTH,
    "Backpack": kinds.AMMO,
    "Rocket": "rocket",
    "PlasmaBall": "plasma",
    "BFGBall": "plasma",
}
_KIND_BY_CATEGORY = {
    "Player": kinds.ENEMY,
    "Health": kinds.HEALTH,
    "Armor": kinds.ARMOR,
    "Ammo": kinds.AMMO,
}
_HOSTILE = ("Player", "Monster")
# The engine does not say what is solid, but tall things of these categories nearly always are.
_SCENERY = ("Decoration", "LightSource", "Vegetation", "Gore", "Hazard")
_SOLID_HEIGHT_UNITS = 26.0
_STOCK = (
    GameVariable.ARMOR,
    *(getattr(GameVariable, f"{kind}{slot}") for kind in ("WEAPON", "AMMO") for slot in SLOTS),
)


class Labeller:
    """Turns the engine's buffers into labels. It must be made before the game's `init()`."""

    def __init__(self, game: vizdoom.DoomGame, setup: Setup, rendering: Rendering) -> None:
        game.set_labels_buffer_enabled(True)
        game.set_depth_buffer_enabled(True)
        game.set_sectors_info_enabled(not rendering.rough)
        # Only particles show who is protected, so without them nobody is labelled so.
        game.set_objects_info_enabled("particles" in rendering.extras)
        self._game = game
        self._scale, self._rough, screen = rendering.scale, rendering.rough, Screen.of(rendering)
        self._pixel_size = FRAME_WIDTH / screen.width, FRAME_HEIGHT / screen.height
        self._spawn_tics: dict[int, int] = {}  # Each life is a new object with a new number.
        self._setup = setup
        self._space: Space | None = None

    def truth(self, state: vizdoom.GameState, depth_pass: bool) -> Truth:
        """Without `depth_pass`, the space is that of the last pass, which saves half the work."""
        read = self._game.get_game_variable
        assert state.labels is not None
        now = situation(self._game, state)
        x, y = now.position
        angle_deg = read(GameVariable.ANGLE)  # anticlockwise
        cos, sin = math.cos(math.radians(angle_deg)), math.sin(math.radians(angle_deg))
        boxes, obstacles, protected = [], [], self._protected(state)
        across, down = self._pixel_size
        for label in state.labels:
            if label.object_category == "Self":
                continue
            place = label.object_position_x, label.object_position_y
            depth_units = max(1.0, (place[0] - x) * cos + (place[1] - y) * sin)
            left, width = label.x * across, label.width * across
            top, height = label.y * down, label.height * down
            shielded = float(label.object_id in protected)
            box = Detection(_kind(label), left, top, width, height, 1.0, depth_units, shielded)
            boxes.append(box)
            if _is_solid(label, box):
                obstacles.append(place)
        if depth_pass or self._space is None:
            walk = self._walk(state.sectors or [], (x, y), angle_deg, obstacles)
            steps = np.asarray(state.depth_buffer)[:: self._scale, :: self._scale]
            if self._rough:
                steps[steps == ROUGH_LIMIT_STEPS] = FAR_WALL_STEPS
            self._space = Space(_depth_grid(steps), walk, -read(GameVariable.PITCH))
        return Truth(tuple(boxes), self._space, now)

    def _protected(self, state: vizdoom.GameState) -> set[int]:
        """The players who first appeared a short while ago."""
        known = self._spawn_tics
        players = (one.id for one in state.objects or () if one.name == "DoomPlayer")
        return {n for n in players if state.tic - known.setdefault(n, state.tic) < PROTECTED_TICS}

    @cached_property
    def _lines(self) -> Lines:
        """They are read after the engine has loaded the map, which shows that it is sound."""
        return Lines.read(self._setup.files.maps[self._setup.map], self._setup.map)

    @cached_property
    def _plan(self) -> FloorPlan:
        return FloorPlan(self._lines)

    def _walk(
        self,
        sectors: list[vizdoom.Sector],
        place: tuple[float, float],
        angle_deg: float,
        obstacles: list[tuple[float, float]],
    ) -> NDArray[np.float32]:
        # The engine reports 2,048 sectors at most. The rest keep the heights that they start with.
        heights = self._lines.heights.copy()
        if sectors:
            heights[: len(sectors)] = [(one.floor_height, one.ceiling_height) for one in sectors]
        angles_deg = angle_deg - np.array(WALK_BEARINGS_DEG)
        return self._plan.walk(np.array(place), angles_deg, heights, np.reshape(obstacles, (-1, 2)))


def situation(game: vizdoom.DoomGame, state: vizdoom.GameState) -> Situation:
    """Read what rewards are computed from. This needs only the labels buffer."""
    read, labels = game.get_game_variable, state.labels or ()
    return Situation(
        enemy_ids=frozenset(one.object_id for one in labels if one.object_category in _HOSTILE),
        position=(read(GameVariable.POSITION_X), read(GameVariable.POSITION_Y)),
        stock=int(sum(read(variable) for variable in _STOCK)),
    )


def _kind(label: vizdoom.Label) -> str:
    name = label.object_name
    return _KIND_BY_NAME.get(name) or _KIND_BY_CATEGORY.get(label.object_category, name)


def _is_solid(label: vizdoom.Label, box: Detection) -> bool:
    scenery = label.object_category in _SCENERY or label.object_name == "ExplosiveBarrel"
    tall = box.height * box.depth_units / FOCAL_Y_PX >= _SOLID_HEIGHT_UNITS
    return scenery and tall and not label.object_name.startswith(("Dead", "DoomPlayer"))


def _depth_grid(buffer: NDArray[np.uint8]) -> NDArray[np.float32]:
    height, width = buffer.shape
    bands = buffer.reshape(DEPTH_ROWS, height // DEPTH_ROWS, width).mean(axis=1, dtype=np.float32)
    edges = np.linspace(0, width, DEPTH_COLUMNS + 1).round().astype(int)
    means = np.add.reduceat(bands, edges[:-1], axis=1) / np.diff(edges)
    return np.asarray(means * UNITS_PER_DEPTH_STEP, dtype=np.float32)
