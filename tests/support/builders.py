"""Plain values and files for tests."""

import json
import shutil
import struct
from dataclasses import replace

import numpy as np
import onnx
from hypothesis import strategies as st

from combobot.agent.vision.camera import compose_scene
from combobot.agent.vision.model_files import KEY, model_path, shipped_models
from combobot.engine.files import assets
from combobot.engine.files.wad import Wad
from combobot.world.controls import wrap_deg
from combobot.world.detections import Detection, Situation, Space, Truth
from combobot.world.geometry import bearing_of
from combobot.world.observation import BAND_TOP, Observation, Rendering, Status
from combobot.world.scene import AROUND_BEARINGS_DEG, Enemy, Fan, Knowledge, Motion
from combobot_training.vision.data.shard import Shard, ShardWriter

# Each shipped network's folder and name.
SHIPPED = [
    *((None, name) for name in ("sight", "refiner", "sparks", "detector", "depth")),
    *((None, name) for name in ("supervisor", "champion", "drqn")),
    *(("fast", name) for name in ("sight", "refiner")),
]
BLANK = np.zeros((180, 320, 3), np.uint8)
SHARP = Rendering(sharp=True, extras=frozenset(["particles"]))
LOADED = {"stocks": (0, *[100] * 6)}


@st.composite
def boxes(draw):
    width, height = draw(st.integers(3, 120)), draw(st.integers(6, 180))
    return draw(st.integers(0, 320 - width)), draw(st.integers(0, 180 - height)), width, height


def enemy(bearing=0.0, elevation=0.0, range_units=300.0, **more):
    return Enemy(bearing, elevation, 3.0, 5.0, range_units, **more)


def scene(*enemies, depth=200.0, walk=200.0, **status):
    grid, free = np.broadcast_to(np.float32(depth), (3, 6)), np.broadcast_to(np.float32(walk), 40)
    return replace(compose_scene(Status(**status), [], Space(grid, free, 0.0)), enemies=enemies)


def knowing(*enemies, free=lambda bearing: 600, motion=None, status=None, **known):
    """A scene as the champion gets it. `free` gives the distance to walk on each bearing."""
    around = Fan(AROUND_BEARINGS_DEG, np.float32([free(one) for one in AROUND_BEARINGS_DEG]))
    known = {"novelty": lambda: np.ones_like(around.units), **known}
    plain = scene(*enemies, walk=free(0), **status or {})
    return replace(plain, motion=motion or Motion(), known=Knowledge(around, **known))


def holding(weapon, *enemies, also=(), **more):
    return knowing(*enemies, weapon=weapon, arsenal=(weapon, *also), status=LOADED, **more)


class FixedSight:
    provider, depth_pass_tics = "none", 3

    def __init__(self, boxes):
        room = np.full((3, 6), 600, np.float32), np.full(40, 600, np.float32)
        self.latest = boxes, Space(*room, 0.0)

    def see(self, observation, depth_pass=True, attention=None):
        return compose_scene(observation.status, *self.latest)


def heading(controls):
    return wrap_deg(controls.turn_deg + bearing_of(complex(controls.forward, controls.right)))


def observation(tic=1, **status):
    return Observation(tic, BLANK, Status(**status))


def shard_of_a_white_enemy(folder, rendering, x=96, pitch_deg=0.0):
    """The way ahead is free only towards the enemy."""
    screen, walk = np.zeros((360, 640, 3), np.uint8), np.zeros(40, np.float32)
    screen[160:200, 2 * x : 2 * x + 32], walk[x // 8 : x // 8 + 2] = 255, 640
    band = screen[2 * BAND_TOP : -2 * BAND_TOP] if rendering.sharp else None
    truth = Truth(
        (Detection("enemy", x, 80, 16, 20, 1.0, 400.0, protected=1.0),),
        Space(np.zeros((3, 6), np.float32), walk, pitch_deg),
        Situation(frozenset(), (0, 0), 0),
    )
    folder.mkdir(exist_ok=True)
    writer = ShardWriter(folder, 2, rendering)
    for tic in range(2):
        writer.add(Observation(tic, screen[1::2, ::2].copy(), Status(), band=band), truth)
    writer.finish("map", "train", 0)
    return Shard.open(folder)


def wad_bytes(lumps, kind=b"PWAD"):
    body, directory = b"", b""
    for name, content in lumps:
        directory += struct.pack("<ii8s", 12 + len(body), len(content), name.encode())
        body += content
    return struct.pack("<4sii", kind, len(lumps), 12 + len(body)) + body + directory


def lumps_of(path):
    content = path.read_bytes()
    return [(x.name, content[x.offset : x.offset + x.size]) for x in Wad.open(path).lumps]


def crashing_wad(path):
    """Its map01 is cig.wad's, and its map09 has a sound directory and no geometry."""
    good = lumps_of(assets.default_wad())
    names = [name for name, _ in good]
    first = good[names.index("MAP01") : names.index("ENDMAP") + 1]
    broken = ("TEXTMAP", b"thing { type = 11; } {{{")
    path.write_bytes(wad_bytes([*first, ("MAP09", b""), broken, ("ENDMAP", b"")]))
    return path


def shipped_checkpoint(folder, name):
    return shipped_models() / "checkpoints" / (folder or "") / f"{name}.safetensors"


def copied_models(folder):
    folder.mkdir()
    for path in shipped_models().glob("*.onnx"):
        shutil.copy(path, folder)
    return folder


def released_models(folder):
    """A folder as the first release had it, with a detector and a depth network."""
    folder.mkdir()
    for name in ("detector", "depth", "supervisor", "champion", "drqn"):
        shutil.copy(model_path("rpnmini", name), folder)
    return folder


def edit_metadata(path, **changes):
    model = onnx.load(path)
    (entry,) = (one for one in model.metadata_props if one.key == KEY)
    entry.value = json.dumps(json.loads(entry.value) | changes)
    onnx.save(model, path)


def poison(path):
    """Make a model give NaN. Its graphs in int8 cannot, so they go."""
    model = onnx.load(path)
    kept = {entry.key: entry.value for entry in model.metadata_props if "int8" not in entry.key}
    onnx.helper.set_model_props(model, kept)
    for tensor in model.graph.initializer:
        weights = onnx.numpy_helper.to_array(tensor)
        if weights.dtype == np.float32 and weights.ndim == 4:
            tensor.CopyFrom(onnx.numpy_helper.from_array(weights * np.nan, tensor.name))
    onnx.save(model, path)
