"""A written rival for the league. Like the champion, it fetches weapons, strafes and aims."""

import torch
from torch import Tensor, nn

from combobot.agent.ace import features
from combobot.agent.ace.choices import CHOICES, DIRECTIONS, FIRE_ON_SIGHT, WAYS
from combobot.agent.ace.features import ENEMIES_START, PER_DIRECTION

CERTAIN = 30.0
# A direction's logit is the sum of its inputs with these weights.
LIKINGS = {
    features.FREE: 2.0,
    features.BLOCKED: -5.0,
    features.NOVELTY: 1.5,
    features.HURTING_FLOOR: -5.0,
    features.SPEED: 1.5,
    features.LAST_HEADING: 1.0,
    features.FIGHTS: 1.5,
    features.SIGHTING: 1.0,
    features.WEAPON: 4.0,
    features.HEALTH_PICKUP: 0.5,
}
STRAFE_LIKING, APPROACH_LIKING = 4.0, 3.0


class WrittenPlayer(nn.Module):
    """It reads the ace's inputs and gives the ace's logits, but keeps no state."""

    def __init__(self) -> None:
        super().__init__()
        self.likings = nn.Buffer(
            torch.tensor([LIKINGS.get(one, 0.0) for one in range(PER_DIRECTION)])
        )
        self.ways = nn.Buffer(torch.tensor(WAYS, dtype=torch.complex64))

    def forward(self, inputs: Tensor, state: Tensor, _: Tensor) -> tuple[Tensor, ...]:
        rows = inputs[..., :ENEMIES_START].unflatten(-1, (DIRECTIONS, PER_DIRECTION))
        liked = rows @ self.likings
        enemy = inputs[..., ENEMIES_START : ENEMIES_START + features.PER_ENEMY]
        in_view, farness, protected = enemy[..., :1], enemy[..., 2:3], enemy[..., 10:11]
        ahead, across = self.ways.real, self.ways.imag.abs()
        fighting = STRAFE_LIKING * across + APPROACH_LIKING * (farness + 0.4) * ahead
        logits = inputs.new_zeros(*inputs.shape[:-1], sum(CHOICES))
        run, look, fire, weapon, lead, ambush, jump = logits.split(CHOICES, -1)
        run[..., :DIRECTIONS], run[..., DIRECTIONS] = liked + in_view * fighting, -CERTAIN
        look[..., :DIRECTIONS], look[..., DIRECTIONS:] = 0.5 * liked, -CERTAIN
        look[..., DIRECTIONS : DIRECTIONS + 1] += 2 * CERTAIN * in_view
        fire[..., 1:] = CERTAIN * torch.sign(1.4 - protected)
        weapon[..., 0] = lead[..., 0] = ambush[..., FIRE_ON_SIGHT] = jump[..., 0] = CERTAIN
        return logits, state, state
