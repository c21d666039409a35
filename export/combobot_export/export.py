"""`bot export`: no file is replaced until every one has passed its check."""

import logging
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import torch

from combobot.agent.vision.camera import sight_inputs
from combobot.agent.vision.model import Model
from combobot.agent.vision.model_files import (
    JOINT_NETWORKS,
    LAYOUTS,
    Q_NETWORKS,
    RPNMINI,
    SEPARATE_NETWORKS,
    has_hash,
    shipped_models,
    vision_paths,
)
from combobot.support.errors import BadInput, CheckFailed
from combobot.support.files import make_folder, replacing, sha256
from combobot.world.observation import Frame
from combobot_export.graphs import Graph, load_graph, write_onnx
from combobot_export.parity import TOLERANCE, check_parity, real_frames
from combobot_export.quantise import add_int8
from combobot_training.common.checkpoint import Checkpoint, checkpoint_path, find_snapshots

log = logging.getLogger(__name__)

COMPARED_FRAMES = 4


def export_models(checkpoints: Path, out: Path, ensemble: int | None = None) -> dict[str, float]:
    """Export the checkpoints, and return each network's largest difference from torch.

    With `ensemble`, a Q-network is made of that many of its latest snapshots.
    """
    paths = {name: checkpoint_path(checkpoints, name) for name in LAYOUTS}
    graphs = {n: load_graph(Checkpoint.load(p, n)) for n, p in paths.items() if p.exists()}
    if not graphs:
        raise BadInput(f"{checkpoints} holds no checkpoint: run `bot train`, or set --checkpoints")
    if ensemble is not None:
        names = [
            name for name in Q_NETWORKS if name in graphs and find_snapshots(checkpoints, name)
        ]
        if not names:
            raise BadInput(f"{checkpoints} holds no snapshots: train with --set cycles={ensemble}")
        graphs |= {name: _ensemble(checkpoints, name, ensemble) for name in names}
    held = {path.stem: path for path in out.glob("*.onnx")}
    separate = not {*graphs, *held}.isdisjoint(SEPARATE_NETWORKS)
    if separate and "sight" in graphs:
        clash = f"a detector or a depth network in {out} would play in the sight network's place"
        if graphs.keys().isdisjoint(SEPARATE_NETWORKS):
            raise BadInput(f"{clash}: choose another --out")
        log.warning("%s: remove both to play with sight.onnx", clash)
    make_folder(out)
    torch.set_num_threads(1)  # On a busy machine, more threads only wait for each other.
    frames, errors = real_frames(), {}
    with tempfile.TemporaryDirectory() as scratch:
        new = {name: Path(scratch, f"{name}.onnx") for name in graphs}
        for name, graph in graphs.items():
            if not graph.checkpoints[-1].finished:
                log.warning("%s is from an unfinished run", paths[name])
            write_onnx(graph, new[name])
            try:
                errors[name] = check_parity(graph.module, Model(new[name], name, "cpu"), frames)
            except FloatingPointError as error:
                raise CheckFailed(f"{error}, so nothing was written") from None
            add_int8(new[name], name)
        wanted = _shipped(separate) | held | new
        if "sight" in wanted:
            wanted = _with_its_refiner(wanted, new, paths, out, frames)
        _write_folder(out, wanted)
    if wanted.get("refiner") != new.get("refiner"):
        errors.pop("refiner", None)
    return errors


def _shipped(separate: bool) -> dict[str, Path]:
    """The shipped networks that make a folder playable, without a refiner."""
    paths = [path for path in shipped_models().glob("*.onnx") if path.stem not in JOINT_NETWORKS]
    paths += vision_paths(shipped_models() / RPNMINI if separate else None)
    return {path.stem: path for path in paths if path.stem != "refiner"}


def _with_its_refiner(
    wanted: dict[str, Path],
    new: dict[str, Path],
    checkpoints: dict[str, Path],
    out: Path,
    frames: Sequence[Frame],
) -> dict[str, Path]:
    """Give the sight network the refiner that fits it, or none, and say so if it gets none.

    Only one that was trained on the same boxes fits.
    """
    sight, pairs = wanted["sight"], list(_pairs_in(out))
    if refiner := new.get("refiner"):
        partner = _trained_for(refiner, new.get("sight"), out)
        if partner is None and "sight" in new:
            # Another release's export of the same checkpoint has another hash.
            written = [checkpoints[name].stat().st_mtime for name in JOINT_NETWORKS]
            partner = sight if written == sorted(written) else None
        if partner is not None:
            pairs.insert(0, (partner, refiner))
            if "sight" not in new and not (out / "sight.onnx").exists():
                sight = partner
    fitting = next((one for its, one in pairs if _same_boxes(its, sight, frames)), None)
    if refiner and fitting != refiner:
        stale = f"{checkpoints['refiner']} was trained for another sight network"
        if len(new) == 1:
            raise BadInput(f"{stale}: export it to that network's folder")
        log.warning("%s, so it is left out", stale)
    others = {name: path for name, path in wanted.items() if name != "refiner"} | {"sight": sight}
    if fitting is None:
        log.warning("%s plays without a refiner: `bot train refiner --models` makes one", out)
        return others
    return others | {"refiner": fitting}


def _pairs_in(out: Path) -> Iterator[tuple[Path, Path]]:
    """Yield the sight networks that already have a refiner, each with it: ours, then shipped."""
    for folder in (out, shipped_models(), shipped_models() / "fast"):
        sight, refiner = folder / "sight.onnx", folder / "refiner.onnx"
        if sight.exists() and refiner.exists():
            yield sight, refiner


def _trained_for(refiner: Path, sight: Path | None, out: Path) -> Path | None:
    """Find the sight network that a refiner was trained for: `sight`, or one in a known folder."""
    digest = _trained_on(refiner)
    for known in (sight, out / "sight.onnx"):
        if known and known.exists() and has_hash(known, digest):
            return known
    # A sight network's file changes with its layers for free space, and keeps its refiner.
    for known, beside in _pairs_in(out):
        if has_hash(known, digest) or digest == _trained_on(beside):
            return known
    return None


def _same_boxes(first: Path, second: Path, frames: Sequence[Frame]) -> bool:
    """Whether two sight networks propose the same boxes, with the same scores."""
    if sha256(first) == sha256(second):
        return True
    one, other = (Model(path, "sight", "cpu-float") for path in (first, second))
    if one.metadata.inputs != other.metadata.inputs:
        return False
    for frame in frames[:: max(1, len(frames) // COMPARED_FRAMES)]:
        inputs = sight_inputs(frame, None, (one.frame_height, one.frame_width))
        for ours, theirs in zip(one(**inputs)[:2], other(**inputs)[:2], strict=True):
            if ours.shape != theirs.shape or not np.allclose(ours, theirs, TOLERANCE, TOLERANCE):
                return False
    return True


def _trained_on(refiner: Path) -> str:
    """Return the SHA-256 of the sight network that the refiner's recipe names."""
    return str(Model(refiner, "refiner", "cpu").metadata.recipe["sight"])


def _write_folder(out: Path, wanted: dict[str, Path]) -> None:
    """Write every file before any takes its name, so that a full disk changes nothing."""
    with ExitStack() as files:
        for name, source in wanted.items():
            if source != (path := out / f"{name}.onnx"):
                if source.is_relative_to(shipped_models()):
                    log.info("no checkpoint for %s: copying the shipped one", path.name)
                file = files.enter_context(replacing(path))
                file.write(source.read_bytes())
                file.flush()
        if "refiner" not in wanted and (stale := out / "refiner.onnx").exists():
            log.warning("%s was for another sight network: it is now refiner.stale", stale)
            stale.replace(stale.with_suffix(".stale"))


def _ensemble(folder: Path, name: str, members: int) -> Graph:
    paths = find_snapshots(folder, name)[-members:]
    if len(paths) < members:
        raise BadInput(f"{folder} holds {len(paths)} snapshots of the {name}, not {members}")
    snapshots = [Checkpoint.load(path, name) for path in paths]
    if any(snapshot.recipe != snapshots[0].recipe for snapshot in snapshots):
        raise BadInput(f"the snapshots of the {name} in {folder} are not of one run")
    return load_graph(*snapshots)
