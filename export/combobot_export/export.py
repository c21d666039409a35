"""`bot export`: no file is replaced until every one has passed its check."""

import logging
import tempfile
from pathlib import Path

import torch

from combobot.agent.vision.model import Model
from combobot.agent.vision.model_files import (
    JOINT_NETWORKS,
    LAYOUTS,
    Q_NETWORKS,
    RPNMINI,
    SEPARATE_NETWORKS,
    shipped_models,
    vision_paths,
)
from combobot.support.errors import BadInput, CheckFailed
from combobot.support.files import make_folder, write_atomically
from combobot_export.graphs import Graph, load_graph, write_onnx
from combobot_export.parity import check_parity, real_frames
from combobot_training.common.checkpoint import Checkpoint, checkpoint_path, find_snapshots

log = logging.getLogger(__name__)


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
    held = {*graphs, *(path.stem for path in out.glob("*.onnx"))}
    separate = not held.isdisjoint(SEPARATE_NETWORKS)
    if separate and "sight" in graphs:
        clash = f"a detector or a depth network in {out} would play in the sight network's place"
        if graphs.keys().isdisjoint(SEPARATE_NETWORKS):
            raise BadInput(f"{clash}: choose another --out")
        log.warning("%s: remove both to play with sight.onnx", clash)
    make_folder(out)
    torch.set_num_threads(1)  # On a busy machine, more threads only wait for each other.
    frames, errors = real_frames(), {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, graph in graphs.items():
            if not graph.checkpoints[-1].finished:
                log.warning("%s is from an unfinished run", paths[name])
            path = Path(scratch, f"{name}.onnx")
            write_onnx(graph, path)
            try:
                errors[name] = check_parity(graph.module, Model(path, name, "cpu"), frames)
            except FloatingPointError as error:
                raise CheckFailed(f"{error}, so nothing was written") from None
        for path in Path(scratch).iterdir():
            write_atomically(out / path.name, path.read_bytes())
    if "sight" in graphs and "refiner" not in graphs and "refiner" in held:
        log.warning("refiner.onnx was trained for an earlier sight network: train it again")
    _fill_with_shipped(out, held)
    return errors


def _fill_with_shipped(out: Path, held: set[str]) -> None:
    """The shipped refiner would overrule what a sight network has learnt of other art.

    And by default the shipped ace would play in the place of a newly trained champion.
    """
    left_out = {*JOINT_NETWORKS, *(["ace"] if "champion" in held else [])}
    paths = [path for path in shipped_models().glob("*.onnx") if path.stem not in left_out]
    separate = not held.isdisjoint(SEPARATE_NETWORKS)
    if separate or "sight" not in held:
        paths += vision_paths(shipped_models() / RPNMINI if separate else None)
    for shipped in paths:
        if not (out / shipped.name).exists():
            log.info("no checkpoint for %s: copying the shipped one", shipped.name)
            write_atomically(out / shipped.name, shipped.read_bytes())


def _ensemble(folder: Path, name: str, members: int) -> Graph:
    paths = find_snapshots(folder, name)[-members:]
    if len(paths) < members:
        raise BadInput(f"{folder} holds {len(paths)} snapshots of the {name}, not {members}")
    snapshots = [Checkpoint.load(path, name) for path in paths]
    if any(snapshot.recipe != snapshots[0].recipe for snapshot in snapshots):
        raise BadInput(f"the snapshots of the {name} in {folder} are not of one run")
    return load_graph(*snapshots)
