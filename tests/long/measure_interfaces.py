"""Time what users call, by the processor time of this process and all of its descendants."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

STEPS = 150
BOT = Path(sys.executable).with_name("bot")


def processor_s():
    """A process's own time, and that of the children that it has waited for."""
    total, us = 0.0, psutil.Process()
    for process in (us, *us.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


@contextmanager
def timed(what, count=1):
    started, wall = processor_s(), time.monotonic()
    yield
    used_ms, wall_ms = 1000 * (processor_s() - started), 1000 * (time.monotonic() - wall)
    print(f"{what:60} {used_ms / count:8.1f} ms, and {wall_ms / count:8.1f} ms of waiting")


def run(*words):
    subprocess.run([*map(str, words)], check=True, capture_output=True)


def start_up():
    for code in ("import combobot", "import combobot; combobot.Agent.load()"):
        with timed(code):
            run(sys.executable, "-c", code)
    with timed("bot --help"):
        run(BOT, "--help")


def agent():
    import vizdoom

    from combobot import Agent

    for tics in (1, 4):
        player, game = Agent.load(seed=1), vizdoom.DoomGame()
        game.set_doom_scenario_path(f"{vizdoom.scenarios_path}/cig.wad")
        game.set_doom_map("map02")
        game.set_window_visible(False)
        game.set_seed(1)
        game.add_game_args("-host 1 -deathmatch +sv_forcerespawn 1")
        player.configure(game)
        game.init()
        for _ in range(7):
            game.send_game_command("addbot")
        used_s = 0.0
        with timed(f"Agent.step(tics={tics}) and make_action", STEPS):
            for _ in range(STEPS):
                used_s -= time.process_time()
                action = player.step(game, tics)
                used_s += time.process_time()
                game.make_action(action, tics)
        print(f"{'  of which Agent.step':60} {1000 * used_s / STEPS:8.1f} ms")
        game.close()


def environments():
    from combobot import DeathmatchEnv

    for settings in (
        {"copies": 0, "bots": 7},
        {"copies": 0, "bots": 7, "frame_skip": 4},
        {"copies": 0, "bots": 7, "frame_skip": 4, "observation": "scene"},
        {"copies": 1},
        {"copies": 1, "frame_skip": 4},
    ):
        with DeathmatchEnv(**settings) as env:
            print(settings)
            with timed("  the first reset"):
                env.reset(seed=1)
            env.action_space.seed(1)
            with timed("  a step", STEPS):
                for _ in range(STEPS):
                    env.step(env.action_space.sample())
            with timed("  the next reset"):
                env.reset()


def replay():
    from combobot.view.recording import Recording

    run(BOT, "match", "--minutes", 0.25, "--respawn-delay", 1, "--record", "match.rec")
    tics = sum(1 for _ in Recording(Path("match.rec")))
    for flags in ((), ("--video", "match.mp4")):
        with timed(f"bot replay {' '.join(flags)}, for each of {tics} tics", tics):
            run(BOT, "replay", "match.rec", *flags)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)  # The engine writes its settings into the working directory.
        for part in (start_up, agent, environments, replay):
            if part.__name__ in (sys.argv[1:] or [part.__name__]):
                part()
