"""Whether a tick is fast enough for a match, and how many players fit on a core."""

from dataclasses import dataclass

from combobot.world.observation import TICS_PER_SECOND

BUDGET_MS = 1000 / TICS_PER_SECOND
TICK_LIMIT_MS = 20.0  # The engine and the network need the rest of a tic.


@dataclass(frozen=True)
class Verdict:
    ok: bool
    budget_ms: float
    headroom_ms: float  # This much of a tic is left after 99 ticks in 100.
    players_per_core: int
    summary: str
    fix: str | None

    @classmethod
    def of(
        cls, mean_ms: float, p99_ms: float, processor_ms: float, engine_ms: float, fast: bool
    ) -> "Verdict":
        """Judge a tick at 35 Hz. `fast` says that the fast models are already in use."""
        ok, headroom_ms = p99_ms <= TICK_LIMIT_MS, BUDGET_MS - p99_ms
        players = int(TICK_LIMIT_MS / (processor_ms + engine_ms))
        summary = (
            f"{mean_ms:.1f} ms on average ({processor_ms:.1f} of processor time) and "
            f"{p99_ms:.1f} at p99 leave {headroom_ms:.1f} of a tic's {BUDGET_MS:.1f}. With "
            f"{engine_ms:.1f} ms for each engine, a core has room for {players} "
            f"player{'s' * (players != 1)}"
        )
        fixes = ["give the bot a core of its own", *["use --models fast"] * (not fast)]
        fix = None if ok else ", or ".join(fixes)
        return cls(ok, round(BUDGET_MS, 1), round(headroom_ms, 1), players, summary, fix)
