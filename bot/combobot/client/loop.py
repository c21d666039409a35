"""The tick loop. It runs in the child, with the engine and the networks."""

import math
import random
import time
from collections.abc import Callable
from dataclasses import replace

from combobot.client.banner import shows_out_of_sync
from combobot.client.entry import Connecting, Entry, Trouble
from combobot.client.outbox import Outbox
from combobot.client.report import Report, Tally
from combobot.engine.guest import guest_game
from combobot.policy.assembly import assemble
from combobot.policy.scheduler import Scheduler
from combobot.view.moment import Moment, Opening
from combobot.world.controls import Controls
from combobot.world.files import sha256
from combobot.world.observation import TICS_PER_SECOND, Observation

CHECK_EVERY_TICS = 10
# At a match's end the host may leave a moment before our own clock runs out.
ALONE_TICS = 2 * TICS_PER_SECOND


def play(entry: Entry, watched: bool) -> Report:
    with Outbox() as outbox:
        return _play(entry, watched, outbox)


def _play(entry: Entry, watched: bool, outbox: Outbox) -> Report:
    player, seed = entry.player, random.getrandbits(31)
    assembly = assemble(player, seed)
    tally = Tally(entry.name, assembly.provider)
    outbox.send(Connecting(assembly.provider))
    if watched:
        models = {path.name: sha256(path) for path in player.model_files}
        outbox.send(Opening(player.profile_name, player.skill, seed, models))
    with guest_game(
        entry.files,
        entry.address,
        entry.name,
        entry.synchronous,
        entry.timeout_s,
        player.profile.hears,
    ) as game:
        checked_tic, host_tic, report = -CHECK_EVERY_TICS, 0, tally.report()
        while True:
            started = time.perf_counter()
            if (observation := game.observe()) is None:
                break
            controls = safe_controls(assembly.scheduler, observation, tally, outbox.send)
            tally.count_time(tick_ms := 1000 * (time.perf_counter() - started))
            tally.count_tic(observation.tic)
            scored = tally.count_status(observation.status)
            tally.bookkeeper.count(observation.status, assembly.scheduler.scene)
            if watched:
                outbox.offer(Moment.of(assembly, observation, controls, tick_ms))

            if scored or observation.tic - checked_tic >= CHECK_EVERY_TICS:
                checked_tic = observation.tic
                if game.host_is_here():
                    host_tic = observation.tic
                    _check_sync(observation, tally, outbox.send)
                    outbox.send(report := tally.report())
                elif observation.tic - host_tic > ALONE_TICS:
                    return replace(report, ended="host_lost")  # what we scored alone is void
            game.act(controls)
        tally.count_status(game.status())
    return tally.report("finished")


def safe_controls(
    scheduler: Scheduler, observation: Observation, tally: Tally, tell: Callable[[Trouble], None]
) -> Controls:
    """A fault costs one tic, never the match."""
    try:
        controls = scheduler.act(observation)
        if not math.isfinite(
            controls.forward + controls.right + controls.turn_deg + controls.look_deg
        ):
            raise FloatingPointError(f"the controls are not finite: {controls}")
    except Exception as error:
        if not tally.failed_tics:
            tell(Trouble(f"a tick failed with {error!r}; more are only counted"))
        tally.failed_tics += 1
        scheduler.reset()
        return Controls()
    return controls


def _check_sync(observation: Observation, tally: Tally, tell: Callable[[Trouble], None]) -> None:
    if not tally.out_of_sync and shows_out_of_sync(observation.frame):
        tally.out_of_sync = True
        tell(
            Trouble(
                "the match is out of sync: most likely our WAD, or a rival's, is not the host's. "
                "Playing on"
            )
        )
