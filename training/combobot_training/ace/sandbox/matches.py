"""The maps, rules and pickups of many games, which are drawn anew for every match."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from itertools import cycle, islice

import numpy as np

from combobot.agent.profiles import ACE
from combobot.world.observation import PROTECTED_TICS, TICS_PER_SECOND
from combobot.world.weapons import AMMO, FIST, HEALTH
from combobot_training.ace.sandbox import state
from combobot_training.ace.sandbox.client_state import CLIENT
from combobot_training.ace.sandbox.maps.terrain import Terrain
from combobot_training.ace.sandbox.state import Record
from combobot_training.ace.sandbox.world.pickups import AMMO_GIVEN, KIND
from combobot_training.ace.sandbox.world.weapons import NO_AMMO, ROCKETS


@dataclass(frozen=True)
class Variety:
    """What the matches are like. Each tuple is drawn from evenly, so repeats give weight."""

    # The games go round these.
    learners: tuple[int, ...] = (1, 2, 1, 2, 1, 4, 1, 2, 1, 2, 1, 6, 1, 2, 1)
    botless_share: float = 0.7  # Of the matches of several learners, which have no built-in bots.
    players: tuple[int, ...] = (2, 2, 4, 8, 8, 8, 8, 8)
    duel_map_draws: int = 2  # A duel gets the smallest of this many maps, as a host would choose.
    # A skilled bot reacts sooner and fires through more pain. The stock bots have about 0.6.
    bot_skills: tuple[float, ...] = (0.4, 0.6, 0.6, 1.0, 1.0)
    respawn_delays_s: tuple[int, ...] = (0, 0, 2, 10, 10)
    lags_tics: tuple[int, ...] = (1, 2, 2, 2, 2, 2, 3, 4)
    missed_shares: tuple[float, ...] = (0.0, 0.0, 0.0, 0.02, 0.1)  # Of a learner's tics.
    mirror_shares: tuple[float, ...] = (0.0, 0.0, 0.02, 0.06)  # Of the walls.
    # The reach of sight, as a multiple of that of the `rpnmini` models. The default's is 2.3.
    sight_ranges: tuple[float, ...] = (1.2, 2.0, 2.3, 2.3, 2.3, 2.6)
    # How plainly spawn protection shows. The default sight has 1, and the smaller ones 0.
    protection_visibility: tuple[float, ...] = (0.0, 0.6, 0.9, 0.9, 0.9, 1.15)
    hosted_share: float = 0.8  # Of the matches, in which a spectating host keeps spawns away.
    auto_aim_share: float = 0.4
    jumping_share: float = 0.6
    protected_share: float = 0.85  # Of the matches, in which there is spawn protection.
    rockets_only_share: float = 0.07
    restocked_share: float = 0.5  # Of the matches, in which the weapons are drawn anew.
    shuffled_share: float = 0.3  # Of the matches, in which the pickups change places.
    reordered_share: float = 0.5  # Of the matches, in which the bots gather in other places.
    scarce_share: float = 0.15  # Of the matches, in which most weapons are left out.
    # This share of the ammunition is left out. With all of it, we run out less than in the engine.
    missing_ammo_shares: tuple[float, ...] = (0.0, 0.3, 0.5)
    decoy_share: float = 0.05  # For each pickup, there is this much scenery that looks like one.
    minutes: float = 3.0

    def __post_init__(self) -> None:
        limits = {
            "learners": (1, state.PLAYERS),
            "players": (2, state.PLAYERS),
            "bot_skills": (0, 1),
            "respawn_delays_s": (0, state.MAX_RESPAWN_DELAY_S),
            "lags_tics": (1, state.MAX_LAG_TICS),
            "missed_shares": (0, 0.9),
            "mirror_shares": (0, 1),
            "sight_ranges": (0.1, 10),
            "protection_visibility": (0, 3),
            "missing_ammo_shares": (0, 1),
        }
        for name, (low, high) in limits.items():
            values = getattr(self, name)
            if not values or not all(low <= value <= high for value in values):
                raise ValueError(f"{name} must list values from {low} to {high}")
        if self.duel_map_draws < 1:
            raise ValueError("duel_map_draws must be at least 1")
        if not 0.1 <= self.minutes <= 60:
            raise ValueError("minutes must lie between 0.1 and 60")


# With this, each map is played just as it is.
PLAIN_MAPS = Variety(
    rockets_only_share=0,
    restocked_share=0,
    shuffled_share=0,
    reordered_share=0,
    scarce_share=0,
    missing_ammo_shares=(0.0,),
    mirror_shares=(0.0,),
)

# How often each weapon is drawn, from the shotgun to the BFG.
_RESTOCK_SHARES = np.array((0.24, 0.28, 0.2, 0.14, 0.1, 0.04))
_SCARCE_WEAPONS = 4
_AMMO_TYPES = np.flatnonzero(KIND == AMMO)
_ROCKET_TYPES = np.flatnonzero((AMMO_GIVEN == ROCKETS) & (KIND == AMMO))


class Matches:
    """The records of the games and of their learners, who are numbered through as rows."""

    def __init__(
        self, terrains: Sequence[Terrain], variety: Variety, games: int, seed: int
    ) -> None:
        self._variety, self._rng = variety, np.random.default_rng(seed)
        self.cells = np.concatenate([terrain.cells for terrain in terrains]).astype(state.CELL)
        self._levels = np.stack([terrain.level for terrain in terrains]).astype(state.LEVEL)
        self._levels["first_cell"][1:] = np.cumsum([len(one.cells) for one in terrains[:-1]])
        self._chances = np.array([terrain.weight for terrain in terrains], float)
        self._chances /= self._chances.sum()
        self._floor_cells = np.array([terrain.floor_cells for terrain in terrains])
        self.learners = np.array(list(islice(cycle(variety.learners), games)))
        self.games = np.zeros(games, state.GAME)
        self.first_rows = np.append(0, self.learners.cumsum())
        self.clients = clients = np.zeros(self.first_rows[-1], CLIENT)
        clients["game"] = np.arange(games).repeat(self.learners)
        clients["seat"] = np.arange(len(clients)) - self.first_rows[clients["game"]]
        clients["tracker"], clients["gunnery"] = astuple(ACE.tracker), astuple(ACE.shoot)  # type: ignore[arg-type]
        for number in range(games):
            self._start_match(number)
        # The first matches end one after another, so that the games stay out of step.
        self.games["rules"]["end_tic"] = self._rng.integers(1, self.games["rules"]["end_tic"] + 1)

    def _replace_ended(self) -> list[int]:
        """Start a new match in each game whose match has ended, and return those games' numbers."""
        over = self.games["tic"] >= self.games["rules"]["end_tic"]
        ended: list[int] = np.flatnonzero(over).tolist()
        for number in ended:
            self._start_match(number)
        return ended

    def _start_match(self, number: int) -> None:
        """Everyone starts dead, and so spawns during the next step."""
        variety, rng = self._variety, self._rng
        self.games[number] = np.zeros((), state.GAME)
        match: Record = self.games[number]
        level, rules = match["level"], match["rules"]
        rules["learners"] = self.learners[number]
        rules["players"] = max(rng.choice(variety.players), rules["learners"])
        if rules["learners"] > 1 and rng.random() < variety.botless_share:
            rules["players"] = rules["learners"]
        draws = variety.duel_map_draws if rules["players"] == 2 else 1
        drawn = rng.choice(len(self._levels), draws, p=self._chances)
        match["level"] = self._levels[drawn[self._floor_cells[drawn].argmin()]]
        rules["bot_skill"] = rng.choice(variety.bot_skills)
        rules["respawn_delay_tics"] = TICS_PER_SECOND * rng.choice(variety.respawn_delays_s)
        hosted = rng.random() < variety.hosted_share
        rules["host_start"] = rng.integers(level["spawn_count"]) if hosted else state.NOBODY
        rules["lag_tics"] = rng.choice(variety.lags_tics)
        rules["missed_share"] = rng.choice(variety.missed_shares)
        rules["mirror_share"] = rng.choice(variety.mirror_shares)
        rules["jumping"] = rng.random() < variety.jumping_share
        rules["protected_tics"] = PROTECTED_TICS * (rng.random() < variety.protected_share)
        rules["sight_range"] = rng.choice(variety.sight_ranges)
        rules["protection_visibility"] = rng.choice(variety.protection_visibility)
        rules["auto_aim"] = rng.random() < variety.auto_aim_share
        rules["end_tic"] = variety.minutes * 60 * TICS_PER_SECOND
        rules["seed"] = rng.integers(2**31)
        self._stock(level, rules)
        self._add_decoys(level)

    def _stock(self, level: Record, rules: Record) -> None:
        variety, rng = self._variety, self._rng
        items = level["items"][: level["item_count"]]
        if rng.random() < variety.reordered_share:
            items[:] = rng.permutation(items)
        types = items["type"]
        if rng.random() < variety.shuffled_share:
            rng.shuffle(types)
        weapons = (KIND[types] < HEALTH) & (AMMO_GIVEN[types] != NO_AMMO)
        # A map with rockets and no weapon has a script that hands out the launcher.
        scripted = not weapons.any() and np.isin(types, _ROCKET_TYPES).any()
        rules["rockets_only"] = scripted or rng.random() < variety.rockets_only_share
        if rules["rockets_only"]:
            arms = (AMMO_GIVEN[types] != NO_AMMO) | (KIND[types] == FIST)
            others = arms & ~np.isin(types, _ROCKET_TYPES)
            types[others] = rng.choice(_ROCKET_TYPES, others.sum())
        elif rng.random() < variety.restocked_share:
            types[weapons] = rng.choice(len(_RESTOCK_SHARES), weapons.sum(), p=_RESTOCK_SHARES)
        if not rules["rockets_only"] and rng.random() < variety.scarce_share:
            left_out = rng.permutation(np.flatnonzero(weapons))[_SCARCE_WEAPONS:]
            types[left_out] = rng.choice(_AMMO_TYPES, len(left_out))
        missing = rng.random(len(items)) < rng.choice(variety.missing_ammo_shares)
        items["back_tic"][missing & (KIND[types] == AMMO)] = rules["end_tic"] + 1

    def _add_decoys(self, level: Record) -> None:
        """Each lies on the way from one pickup to another."""
        rng, first, items = self._rng, level["item_count"], level["items"]
        decoys = items[first : first + rng.poisson(self._variety.decoy_share * first)]
        starts, ends = items[rng.integers(max(first, 1), size=(2, len(decoys)))]
        decoys["place"] = starts["place"] + 0.3 * (ends["place"] - starts["place"])
        decoys["height"], decoys["decoy"] = starts["height"], True
        decoys["type"] = rng.integers(len(KIND), size=len(decoys))
        level["item_count"] += len(decoys)
