"""Finding the detector's mistakes while it learns. Random crops would seldom hold one."""

import numpy as np
import torch

from combobot.world.kinds import ENEMY
from combobot.world.observation import FRAME_HEIGHT, FRAME_WIDTH
from combobot_training.vision.rpnmini.detector.crops import Cropper, Places
from combobot_training.vision.rpnmini.detector.network import RpnMini, anchor_boxes, decode
from combobot_training.vision.scoring import counted

ALARM_SCORE = 0.2
HOPELESS_SCORE = 0.1  # Most enemies that score under this cannot be seen at all.
SURE_SCORE = 0.45
SLACK_PX = 3


@torch.no_grad()
def find_mistakes(
    network: RpnMini, cropper: Cropper, rng: np.random.Generator, frames: int
) -> Places:
    """Search a few random frames for their worst false enemy, and for low-scoring real ones."""
    device = next(network.parameters()).device
    picks = cropper.anywhere(rng, frames)[:, :2].tolist()
    anchors = anchor_boxes(network.design, FRAME_HEIGHT, FRAME_WIDTH).to(device)
    pictures = np.stack([cropper.shards[number].frame(index) for number, index in picks])
    logits, offsets = network(torch.from_numpy(pictures).to(device))
    all_scores = network.scores(logits)[:, 0].cpu().numpy()
    boxes = decode(offsets.transpose(0, 1), anchors[:, None])
    all_centres = boxes[:2].permute(1, 2, 0).cpu().numpy()
    places = []
    for (number, index), scores, centres in zip(picks, all_scores, all_centres, strict=True):
        shard = cropper.shards[number]
        span = shard.boxes_of(index)
        enemies = shard.box[span][shard.box_kind[span] == ENEMY]
        middles = enemies[:, :2] + enemies[:, 2:] / 2
        on_enemy = (np.abs(centres[:, None] - middles) <= enemies[:, 2:] / 2 + SLACK_PX).all(2)
        alarms = scores * ~on_enemy.any(1)
        best = (scores[:, None] * on_enemy).max(0)
        doubted = (best > HOPELESS_SCORE) & (best < SURE_SCORE)
        spots = list(middles[doubted & counted(enemies)])
        if alarms.max() > ALARM_SCORE:
            # The higher its score, the more often a false enemy is drawn again.
            spots += [centres[alarms.argmax()]] * int(alarms.max() / ALARM_SCORE) ** 2
        places += [(number, index, *spot) for spot in spots]
    return np.array(places, np.int64).reshape(-1, 4)
