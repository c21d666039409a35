"""Everything that decides what the learner learns."""

import math
from dataclasses import dataclass, field
from typing import Literal

from combobot_training.common.overrides import check_ranges
from combobot_training.drqn.network import Design
from combobot_training.drqn.rewards import RewardWeights

MAX_REPLAY_DECISIONS = 2_000_000


@dataclass(frozen=True)
class LearnerSettings:
    # Games
    games: int = 64
    seed: int = 0
    games_per_round: int = 2  # A round's games share their weights, so they can run at once.
    games_per_job: int = 1  # Games can share a process, which takes seconds to start.
    rewards: RewardWeights = field(default_factory=RewardWeights)
    first_epsilon: float = 1.0
    final_epsilon: float = 0.1
    exploring_share: float = 0.7  # Epsilon falls over this share of the games.

    # Deathmatches with Combo-Actions
    minutes: float = 5.0
    bots: int = 7
    # This share of the games has no bots, and teaches the ways out of a trap.
    lonely_share: float = 0.0
    respawn_delay_s: int = 1  # With no delay, bots kill each other on the spawn points for ever.
    pixels: bool = False  # We see through the networks, which is slower than the engine's labels.
    rough: bool = False  # The labels come from the engine's smallest screen, which is quicker.
    # A tic's controls are held for this long, with no lag and nothing drawn. That suits only moves
    # that hold buttons, such as primitive actions.
    hold_tics: int = 1
    # These rivals are copies of the agent. The first has the present weights, and the rest are
    # earlier snapshots.
    copies: int = 0
    # The scripted chooser plays this share of the games, and its choices are copied.
    imitation_share: float = 0.0

    # Scenarios with primitive actions
    frame_skip: int = 4
    # An action is like "TURN_LEFT+ATTACK". By default, each button is an action.
    actions: tuple[str, ...] = ()

    # Replay
    replay_decisions: int = 100_000  # With a picture, each takes 19.5 kB.
    batch: int = 16
    burn_in: int = 4  # These steps only warm up the recurrent state.
    learnt_steps: int = 8
    prioritised: bool = False
    priority_alpha: float = 0.7
    first_beta: float = 0.5  # It rises to 1.
    priority_offset: float = 0.05

    # Learning
    design: Design = field(default_factory=Design)
    reuse: float = 8.0  # A decision is learnt from this often, on average.
    updates_per_game: int = 0  # Unless it is 0, this replaces the number that `reuse` gives.
    discount_per_tic: float = 0.985
    n_step: int = 3
    double: bool = True
    target_every_updates: int = 150
    enemy_weight: float = 0.1
    imitation_weight: float = 0.3
    # This weighs the scripted chooser's advice after the imitation games.
    guidance_weight: float = 0.0
    optimiser: Literal["rmsprop", "nadam"] = "nadam"
    learning_rate: float = 5e-4
    weight_decay: float = 0.0  # This is the strength of an L2 penalty.
    # Each cycle of cosine annealing ends in a snapshot. With 0, the rate falls linearly to a tenth.
    cycles: int = 0
    max_gradient_norm: float = 5.0
    # This many evenly spaced checkpoints are kept for a learning curve, and the untrained one.
    milestones: int = 0

    def __post_init__(self) -> None:
        games = ("games", "games_per_round", "games_per_job", "frame_skip", "hold_tics")
        learning = ("batch", "n_step", "learnt_steps", "target_every_updates", "replay_decisions")
        shares = ("final_epsilon", "exploring_share", "imitation_share", "lonely_share")
        check_ranges(self, games + learning, (*shares, "discount_per_tic"))
        if self.copies and self.hold_tics > 1:
            raise ValueError("with copies, the engine must draw every tic: set hold_tics=1")
        if self.cycles > self.games:
            raise ValueError("there are more cycles than games")
        if self.replay_decisions > MAX_REPLAY_DECISIONS:
            raise ValueError(f"replay_decisions is over the limit of {MAX_REPLAY_DECISIONS}")

    def epsilon(self, game: int) -> float:
        progress = min(1.0, game / max(self.exploring_share * self.games, 1))
        return self.first_epsilon + progress * (self.final_epsilon - self.first_epsilon)

    @property
    def is_taught(self) -> bool:
        return bool(self.imitation_share or self.guidance_weight)

    def imitates(self, game: int) -> bool:
        return game < self.imitation_share * self.games

    def is_lonely(self, game: int) -> bool:
        return int((game + 1) * self.lonely_share) > int(game * self.lonely_share)

    def imitation(self, game: int) -> float:
        return self.imitation_weight if self.imitates(game) else self.guidance_weight

    def beta(self, progress: float) -> float:
        return self.first_beta + progress * (1 - self.first_beta)

    def cycle_of(self, game: int) -> int:
        return game * self.cycles // self.games

    @property
    def milestone_games(self) -> list[int]:
        """Return how many games each milestone has learnt from."""
        count = min(self.milestones, self.games)
        return [self.games * number // count for number in range(count + 1)] if count else []

    def rate(self, game: int, part: float) -> float:
        """Return the learning rate when this `part` of a game's updates is done."""
        if not self.cycles:
            return self.learning_rate * (1 - 0.9 * (game + part) / self.games)
        cycle = self.cycle_of(game)
        start, end = (-(-number * self.games // self.cycles) for number in (cycle, cycle + 1))
        return (
            self.learning_rate * (1 + math.cos(math.pi * (game + part - start) / (end - start))) / 2
        )
