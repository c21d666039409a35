"""Deep recurrent Q-learning: one update, from top to bottom."""

import copy

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from combobot_training.common.checkpoint import Checkpoint
from combobot_training.drqn.network import QNetwork
from combobot_training.drqn.replay import NO_TEACHER, Replay, Sample
from combobot_training.drqn.settings import LearnerSettings

TEACHER_MARGIN = 0.1  # The teacher's choice should lead the others by this much reward.

# A batch has the decisions' fields and `same_life`, each shaped batch x time.
Batch = dict[str, Tensor]


def n_step_returns(steps: Batch, values: Tensor, discount_per_tic: float, n: int) -> Tensor:
    """Return n rewards plus the value of the state they lead to, for all but the last n steps.

    Nothing follows a death. At a time limit, the sum stops early and takes that state's value.
    """
    discount = ~steps["died"] * discount_per_tic ** steps["tics"]
    returns = values
    for _ in range(n):
        length = returns.shape[1] - 1
        onward = steps["reward"][:, :length] + discount[:, :length] * returns[:, 1:]
        returns = torch.where(steps["cut"][:, :length], values[:, :length], onward)
    return returns


class Learner:
    def __init__(self, network: QNetwork, settings: LearnerSettings) -> None:
        self.replay = Replay(settings.replay_decisions, network.decision)
        self.network, self.target = network, copy.deepcopy(network)
        self.updates = 0
        self._settings = settings
        kind = torch.optim.NAdam if settings.optimiser == "nadam" else torch.optim.RMSprop
        self._optimiser = kind(
            network.parameters(), eps=1e-5, weight_decay=settings.weight_decay, foreach=True
        )

    def update(
        self, rng: np.random.Generator, rate: float, beta: float, imitation_weight: float = 0.0
    ) -> dict[str, float]:
        settings = self._settings
        if self.updates % settings.target_every_updates == 0:
            self.target.load_state_dict(self.network.state_dict())
        after = settings.learnt_steps - 1 + settings.n_step
        sample = self.replay.sample(rng, settings.batch, settings.burn_in, after)
        losses, errors = self.losses(sample, beta)
        loss = losses["q"] + settings.enemy_weight * losses["enemy"]
        loss = loss + imitation_weight * losses["imitation"]
        self._optimiser.param_groups[0]["lr"] = rate
        self._optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), settings.max_gradient_norm)
        self._optimiser.step()
        if settings.prioritised:
            offset_errors = errors.double().cpu().numpy() + settings.priority_offset
            self.replay.prioritise(sample.anchors, offset_errors**settings.priority_alpha)
        self.updates += 1
        return {name: one.item() for name, one in losses.items()}

    def losses(self, sample: Sample, beta: float) -> tuple[dict[str, Tensor], Tensor]:
        """Return the three losses, and each sequence's mean absolute temporal-difference error."""
        settings, device = self._settings, self.network.values.weight.device
        columns = {name: sample.sequences[name] for name in sample.sequences.dtype.names or ()}
        whole = {
            name: torch.from_numpy(column.copy()).to(device)
            for name, column in {**columns, "same_life": sample.same_life}.items()
        }
        start, end = settings.burn_in, settings.burn_in + settings.learnt_steps
        blank = self.network.blank_state(len(sample.anchors))

        def run(
            network: QNetwork, span: slice, state: Tensor
        ) -> tuple[Tensor, Tensor | None, Tensor]:
            frames, status, counts = (
                whole[key][:, span] for key in ("frame", "status", "same_life")
            )
            return network.forward(frames, status, state, counts)

        with torch.no_grad():
            warm = run(self.network, slice(start), blank)[2] if start else blank
        q, enemy, state = run(self.network, slice(start, end), warm)
        with torch.no_grad():
            worth = run(self.target, slice(None), blank)[0][:, start:]
            # Double Q-learning: the online network chooses, and the target network values.
            chooser = worth
            if settings.double:
                chooser = torch.cat((q, run(self.network, slice(end, None), state)[0]), 1)
            values = worth.gather(-1, chooser.argmax(-1, keepdim=True))[..., 0]
            onward = {name: column[:, start:] for name, column in whole.items()}
            returns = n_step_returns(onward, values, settings.discount_per_tic, settings.n_step)

        steps = {name: column[:, start:end] for name, column in whole.items()}
        usable = steps["same_life"] & ~steps["cut"]
        importance = torch.tensor(sample.chances**-beta, dtype=q.dtype, device=device)
        weights = usable * (importance / importance.max())[:, None] / usable.sum()
        taken = q.gather(-1, steps["action"][..., None])[..., 0]
        enemy_loss = torch.zeros_like(taken)
        if enemy is not None:
            in_view = steps["enemy"].float()
            enemy_loss = functional.binary_cross_entropy_with_logits(
                enemy, in_view, reduction="none"
            )
        imitation = functional.cross_entropy(
            q.mT / TEACHER_MARGIN, steps["teacher"], reduction="none", ignore_index=NO_TEACHER
        )
        losses = {
            "q": (weights * functional.huber_loss(taken, returns, reduction="none")).sum(),
            "enemy": (weights * enemy_loss).sum(),
            "imitation": (weights * imitation).sum(),
        }
        return losses, ((taken.detach() - returns).abs() * usable).sum(1) / usable.sum(1)

    def keep(self, checkpoint: Checkpoint) -> None:
        checkpoint.keep("network", self.network)
        checkpoint.keep("target", self.target)
        checkpoint.keep_optimiser("optimiser", self._optimiser)
        checkpoint.tensors["updates"] = torch.tensor(self.updates)

    def restore(self, checkpoint: Checkpoint) -> None:
        checkpoint.restore("target", self.target)
        checkpoint.restore_optimiser("optimiser", self._optimiser)
        self.updates = int(checkpoint.tensors["updates"])
