"""The likely causes of what can go wrong with someone else's host."""

from combobot.client.report import Report
from combobot.engine.names import Address
from combobot.support.errors import CouldNotConnect, EngineLost

MISSED_SHARE = 0.1  # Missing more of the tics than this earns a warning.
MIN_TICS = 35
FASTER = 1.2  # A game that outruns our tic rate by this factor has another clock.
BUSY_SHARE = 0.7  # of a tic's time. The engine needs the rest.

FILES_ADVICE = (
    "most likely the host's map is not in our files, or its IWAD is another: "
    "name the host's files with --wad, --file and --iwad"
)


def missed_tics(report: Report, seconds: float, ticrate: int, synchronous: bool) -> str | None:
    """Return a warning if the match, which has run for this long, has missed many tics."""
    if report.tics < MIN_TICS or report.missed_tics <= MISSED_SHARE * report.tics:
        return None
    speed = report.tics / max(seconds, 1e-3)
    if synchronous:
        cause = (
            "the host moves sooner than we do, and the engine then repeats our move to catch up. "
            "If the host is not synchronous, leave out --sync"
        )
    elif speed > FASTER * ticrate:
        cause = (
            f"the game runs at about {speed:.0f} tics a second, and we at {ticrate}. "
            "Pass the host's --ticrate, or --sync if the host is synchronous"
        )
    elif report.tick_ms.p50 > BUSY_SHARE * 1000 / speed:
        cause = (
            f"our tick takes {report.tick_ms.p50:.0f} ms of a tic's {1000 / speed:.0f}. "
            "Give the bot a whole core, or pass --sync if the host is synchronous"
        )
    else:
        cause = "this machine or the network is too busy, or the host is synchronous (pass --sync)"
    return f"{report.missed_tics} of {report.tics} tics were missed: {cause}"


def out_of_sync(host_relays_moves: bool) -> str:
    if host_relays_moves:
        return (
            "the match is out of sync: the host uses -netmode 1, where a rival that looks up or "
            "down causes that. It needs -netmode 0 or +sv_nofreelook 1, unless the WADs differ"
        )
    return (
        "the match is out of sync: unless a player has just left, most likely our WAD, or a "
        "rival's, is not the host's"
    )


def not_joined(host: Address, timeout_s: float) -> CouldNotConnect:
    why = "no host is there, its lobby did not fill, or its match is already running"
    return CouldNotConnect(f"could not join {host} in {timeout_s:g} s: {why}")


def stood_still(host: Address, seconds: float) -> EngineLost:
    why = "the host or a rival is dead or frozen"
    return EngineLost(f"the game at {host} stood still for {seconds:.0f} s: {why}")
