"""How the detector does on maps that it was not trained on, at the threshold used in play."""

from collections.abc import Sequence

import numpy as np
import torch

from combobot.perception.detector import select_detections
from combobot.policy.profiles import PAPER
from combobot.world.observation import FRAME_HEIGHT, FRAME_WIDTH
from combobot.world.scene import ENEMY
from combobot_training.data.shard import Shard
from combobot_training.detector.crops import is_learnable
from combobot_training.detector.network import CLASSES, FrameDetector, RpnMini

EVERY_FRAMES = 3
SLACK_PX = 2


@torch.no_grad()
def check_detector(network: RpnMini, shards: Sequence[Shard]) -> dict[str, float]:
    """A detection is right if aiming at its centre would hit an enemy's box."""
    device = next(network.parameters()).device
    detector = FrameDetector(network, FRAME_HEIGHT, FRAME_WIDTH).to(device).eval()
    frames = enemies = found = false_alarms = 0
    for shard in shards:
        for index in range(0, len(shard.frames), EVERY_FRAMES):
            boxes, scores = detector(torch.tensor(shard.frames[index], device=device))
            seen = select_detections(
                boxes.cpu().numpy(), scores.cpu().numpy(), CLASSES, PAPER.min_score
            )
            aims = np.array([(d.x + d.width / 2, d.y + d.height / 2) for d in seen])
            span = shard.boxes_of(index)
            truth = shard.box[span][shard.box_kind[span] == ENEMY]
            apart = np.abs(aims.reshape(-1, 1, 2) - (truth[:, :2] + truth[:, 2:] / 2))
            hits = (apart <= truth[:, 2:] / 2 + SLACK_PX).all(-1)  # detections x enemies
            frames += 1
            enemies += int(is_learnable(truth).sum())
            found += int((hits.any(0) & is_learnable(truth)).sum())
            false_alarms += int((~hits.any(1)).sum())
    if not enemies:
        return {}
    return {
        "min_score": PAPER.min_score,
        "enemies": enemies,
        "recall": found / enemies,
        "false_per_frame": false_alarms / frames,
    }
