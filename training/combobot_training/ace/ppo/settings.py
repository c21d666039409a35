"""The settings of `bot train ace`."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from combobot.support.errors import BadInput
from combobot_training.ace.ppo.network import ActorCritic, Design
from combobot_training.ace.sandbox.matches import PLAIN_MAPS, Variety
from combobot_training.common.checkpoint import Checkpoint
from combobot_training.common.overrides import check_ranges, overridden


@dataclass(frozen=True)
class Rewards:
    """The weight of each of the sandbox's `EVENTS`, in their order."""

    frags: float = 1.0
    suicides: float = -1.0
    damage: float = 0.003  # For each point.
    deaths: float = -0.1  # The weapons that a death costs are in the critic's value already.
    dead_s: float = 0.0  # The wait is played out. A fixed price would make it hide in slow matches.
    weapons: float = 0.1
    new_ground: float = 0.03
    turns: float = -0.002  # Without it, the view would jump about for no gain.
    self_damage: float = -0.008  # For each point. Suicides alone are too rare to learn from.
    switches: float = -0.002  # Without it, weapons would be changed idly between fights.
    jumps: float = -0.001
    lost_lead: float = -0.5  # A death is also a rival's frag, which matters most in a duel.


# The rewards that teach a beginner to get about would keep a good player from the fights.
LATER_REWARDS = Rewards(damage=0.001, weapons=0.02, new_ground=0.002, turns=-0.001)


@dataclass(frozen=True)
class PpoSettings:
    BUDGET = ("minutes",)

    minutes: float = 60.0
    seed: int = 0
    design: Design = field(default_factory=Design)
    variety: Variety = field(default_factory=Variety)
    rewards: Rewards = field(default_factory=Rewards)
    stretched_copies: int = 2  # Of each map, mirrored or not.
    generated_maps: int = 24
    cutouts: int = 200  # These small arenas are cut out of the maps. Each takes about 1 MB.
    favoured_maps: tuple[str, ...] = ("cig-map01",)  # It is the competition's known map.
    favoured_copies: int = 12  # Each favoured map is drawn this many more times.
    games: int = 240
    horizon: int = 32  # The decisions that each learner makes between two updates.
    sequence: int = 8  # The decisions through which gradients flow back.
    epochs: int = 1
    minibatches: int = 6
    discount: float = 0.995
    gae_lambda: float = 0.94
    clip: float = 0.2
    value_weight: float = 0.5
    entropy_weight: float = 0.016  # This and the next three fall towards the end.
    progress_weight: float = 0.3  # Running to a pickup that it needs earns up to this.
    adam_rate: float = 0.001
    muon_rate: float = 0.008  # For the hidden layers' weights. With 0, Adam takes them too.
    weight_decay: float = 0.02
    max_gradient: float = 1.0
    rival_share: float = 0.4  # Of the games of several learners, in which half are the league's.
    rivals: tuple[str, ...] = ()  # These checkpoints join the league.
    snapshots_playing: int = 2
    snapshot_every: int = 100  # In updates.
    snapshots_kept: int = 8
    init_share: float = 0.0  # At the end, the weights go back this far towards those of `--init`.

    def __post_init__(self) -> None:
        sizes = ("games", "horizon", "sequence", "epochs", "minibatches")
        snapshots = ("snapshot_every", "snapshots_kept", "snapshots_playing")
        shares = ("discount", "gae_lambda", "init_share", "rival_share")
        check_ranges(self, sizes + snapshots, shares)
        if self.minutes <= 0:
            raise ValueError("minutes must be above 0")
        if self.horizon % self.sequence:
            raise ValueError("horizon must be a multiple of sequence")
        if self.minibatches > self.games:
            raise ValueError("minibatches must not be more than games")


def load_network(path: Path) -> ActorCritic:
    checkpoint = Checkpoint.load(path, "ace")
    model = ActorCritic(checkpoint.settings(PpoSettings).design)
    checkpoint.restore("network", model)
    return model


def ace_settings(
    assignments: Iterable[str], init: Path | None, own_maps: bool, on_gpu: bool
) -> PpoSettings:
    """The defaults for this kind of run, with the user's `KEY=VALUE` changes."""
    settings = PpoSettings()
    if init is not None:  # What has been learnt needs smaller steps, and less guidance.
        design = load_network(init).policy.design
        settings = replace(
            settings,
            design=design,
            adam_rate=0.0006,
            muon_rate=0.004,
            entropy_weight=0.004,
            progress_weight=0.02,
            rewards=LATER_REWARDS,
            games=480,
        )
    if on_gpu:  # A step of thousands of games takes it hardly longer than a step of one.
        settings = replace(
            settings, games=20_480, minibatches=48, sequence=16, snapshot_every=30, cutouts=3000
        )
    if own_maps:
        settings = replace(
            settings,
            variety=PLAIN_MAPS,
            stretched_copies=0,
            generated_maps=0,
            cutouts=0,
            favoured_maps=(),
        )
    settings = overridden(settings, assignments)
    if settings.init_share and init is None:
        raise BadInput("init_share needs --init")
    return settings
