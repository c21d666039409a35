"""Drawing one tic: the agent's view with what it makes of it, and a panel beside it."""

import math

import cv2
import numpy as np

from combobot.view.snapshot import Perception, Snapshot
from combobot.world.geometry import FOCAL_X_PX, FOCAL_Y_PX, HALF_VIEW_DEG, WALK_LIMIT_UNITS, vector
from combobot.world.kinds import ENEMY, MISSILES
from combobot.world.observation import FRAME_HEIGHT, FRAME_WIDTH, TICS_PER_SECOND, Frame
from combobot.world.scene import Scene

SCALE = 2
VIEW_WIDTH = SCALE * FRAME_WIDTH
HEIGHT = SCALE * FRAME_HEIGHT
WIDTH = VIEW_WIDTH + 224
GLANCE_DEG = 60.0

Colour = tuple[int, int, int]
WHITE, GREY, DARK = (235, 235, 235), (130, 130, 140), (22, 22, 28)
RED, ORANGE, YELLOW = (255, 70, 60), (255, 150, 40), (255, 225, 60)
GREEN, BLUE = (80, 220, 110), (90, 190, 255)

_LEFT = VIEW_WIDTH + 10
_MAP_RADIUS_PX = 56
_MAP_CENTRE = complex(WIDTH - _MAP_RADIUS_PX - 8, HEIGHT - _MAP_RADIUS_PX - 8)
_CELL_PX = 14


def is_glance(before: Snapshot | None, snapshot: Snapshot) -> bool:
    """Say whether this is a look aside that lasts one tic. Those would make a video strobe."""
    turns = (snapshot.controls.turn_deg, before.controls.turn_deg if before else 0.0)
    return all(abs(turn_deg) >= GLANCE_DEG for turn_deg in turns)


def draw(snapshot: Snapshot) -> Frame:
    picture = np.empty((HEIGHT, WIDTH, 3), np.uint8)
    cv2.rectangle(picture, (VIEW_WIDTH, 0), (WIDTH, HEIGHT), DARK, cv2.FILLED)
    view = np.empty((HEIGHT, VIEW_WIDTH, 3), np.uint8)
    cv2.resize(
        snapshot.observation.frame, (VIEW_WIDTH, HEIGHT), view, interpolation=cv2.INTER_NEAREST
    )
    if snapshot.perception is not None:
        _draw_sightings(view, snapshot.perception)
        _draw_aim(view, snapshot)
        _draw_depth(picture, snapshot.perception)
        _draw_surroundings(picture, snapshot.perception.scene)
    picture[:, :VIEW_WIDTH] = view
    _draw_panel(picture, snapshot)
    return picture


def _draw_sightings(view: Frame, perception: Perception) -> None:
    for box in perception.boxes:
        colour = RED if box.kind == ENEMY else ORANGE if box.kind in MISSILES else GREEN
        x, y = round(SCALE * box.x), round(SCALE * box.y)
        cv2.rectangle(view, (x, y, round(SCALE * box.width), round(SCALE * box.height)), colour)
        if box.kind != ENEMY:
            _write(view, box.kind.replace("_", " "), x, y - 4, colour, 0.35)
    for enemy in perception.scene.enemies:
        top = _project(enemy.bearing_deg, enemy.elevation_deg + enemy.half_height_deg)
        _write(view, f"#{enemy.track}  {enemy.range_units:.0f}", top[0] - 24, top[1] - 6, RED, 0.4)
        onward_deg = math.degrees(5 * enemy.rightward_speed / enemy.range_units)
        ends = (_project(enemy.bearing_deg + by, enemy.elevation_deg) for by in (0, onward_deg))
        cv2.arrowedLine(view, next(ends), next(ends), RED, 1, cv2.LINE_AA)
    walk = perception.scene.walk
    xs = [_project(bearing_deg, 0.0)[0] for bearing_deg in walk.bearings_deg.tolist()]
    ys = HEIGHT - 2 - 70 * walk.units / WALK_LIMIT_UNITS
    cv2.polylines(view, [np.column_stack((xs, ys)).astype(np.int32)], False, BLUE, 1, cv2.LINE_AA)


def _draw_aim(view: Frame, snapshot: Snapshot) -> None:
    controls = snapshot.controls
    if snapshot.scene and snapshot.scene.enemies:
        point = _project(controls.turn_deg, controls.look_deg)
        colour, thickness = (YELLOW, 2) if controls.attack else (WHITE, 1)
        cv2.drawMarker(view, point, colour, cv2.MARKER_CROSS, 16, thickness)


def _draw_depth(picture: Frame, perception: Perception) -> None:
    shades = (255 * np.sqrt(np.clip(perception.space.depth / 1000, 0, 1))).astype(np.uint8)
    cells = shades.repeat(_CELL_PX, 0).repeat(_CELL_PX, 1)
    top = HEIGHT - 40 - len(cells)
    picture[top : top + len(cells), _LEFT : _LEFT + cells.shape[1]] = cells[..., None]
    _write(picture, "depth", _LEFT, top - 6, GREY, 0.4)


def _draw_surroundings(picture: Frame, scene: Scene) -> None:
    """Draw the remembered free space from above, with the view pointing up."""

    def point(bearing_deg: float, units: float) -> tuple[int, int]:
        length_px = _MAP_RADIUS_PX * min(units / WALK_LIMIT_UNITS, 1.0)
        place = _MAP_CENTRE + vector(bearing_deg - 90, length_px)
        return round(place.real), round(place.imag)

    around = scene.known.around
    outline = list(map(point, around.bearings_deg.tolist(), around.units.tolist()))
    cv2.circle(picture, point(0, 0), _MAP_RADIUS_PX, (50, 50, 60), 1, cv2.LINE_AA)
    cv2.fillPoly(picture, [np.array(outline, np.int32)], (40, 85, 120), cv2.LINE_AA)
    cv2.circle(picture, point(0, 0), 2, WHITE, cv2.FILLED)
    for thing in scene.known.pickups:
        cv2.circle(picture, point(thing.bearing_deg, thing.range_units), 2, GREEN, cv2.FILLED)
    for enemy in scene.enemies:
        cv2.circle(picture, point(enemy.bearing_deg, enemy.range_units), 3, RED, cv2.FILLED)
    _write(picture, "free space", _LEFT + 30, HEIGHT - 10, GREY, 0.4)


def _draw_panel(picture: Frame, snapshot: Snapshot) -> None:
    status = snapshot.observation.status
    minutes, seconds = divmod(snapshot.observation.tic // TICS_PER_SECOND, 60)
    _write(picture, f"frags {status.frags}   deaths {status.deaths}", _LEFT, 24, WHITE, 0.55)
    _write(picture, f"health {status.health}   ammo {status.ammo}", _LEFT, 46, GREY)
    _write(picture, f"{minutes}:{seconds:02}   tick {snapshot.tick_ms:.1f} ms", _LEFT, 66, GREY)
    _write(picture, snapshot.doing, _LEFT, 96, YELLOW, 0.65)
    values = [value for _, value in snapshot.choices if value is not None]
    step_px = min(19, 135 // max(len(snapshot.choices), 1))
    for row, (name, value) in enumerate(snapshot.choices):
        y, colour = 120 + row * step_px, YELLOW if name == snapshot.doing else GREY
        _write(picture, name, _LEFT, y, colour)
        if value is not None:
            share = (value - min(values)) / (max(values) - min(values) or 1.0)
            cv2.rectangle(
                picture, (_LEFT + 76, y - 9, 4 + round(60 * share), 9), colour, cv2.FILLED
            )
            _write(picture, f"{value:.2f}", _LEFT + 148, y, colour, 0.42)


def _project(bearing_deg: float, elevation_deg: float) -> tuple[int, int]:
    bearing = math.radians(min(max(bearing_deg, -HALF_VIEW_DEG), HALF_VIEW_DEG))
    x = FRAME_WIDTH / 2 + FOCAL_X_PX * math.tan(bearing)
    rise = math.tan(math.radians(min(max(elevation_deg, -80), 80))) / math.cos(bearing)
    return round(SCALE * x), round(SCALE * (FRAME_HEIGHT / 2 - FOCAL_Y_PX * rise))


def _write(picture: Frame, text: str, x: int, y: int, colour: Colour, size: float = 0.45) -> None:
    cv2.putText(picture, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, size, colour, 1, cv2.LINE_AA)
