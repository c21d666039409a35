"""Running `bot` as a user would, while watching what it starts."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from combobot.cli.main import build_app
from combobot.engine.process.cleanup import instance_id_of, remove_shared_memory

ROOT = Path(__file__).parents[2]
BOT = [sys.executable, "-m", "combobot"]
RANDOM_PLAYER = [sys.executable, str(ROOT / "examples" / "random_player.py")]
OTHER_HOST = [sys.executable, str(ROOT / "tests" / "support" / "other_host.py")]
PATIENCE_S = 300  # guards against a hang; it measures nothing


def in_process(*words):
    """Run a command in the test's own process, which has imported torch already."""
    build_app()([str(word) for word in words], "bot", standalone_mode=False)


def free_port():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, what, limit_s=PATIENCE_S):
    deadline = time.monotonic() + limit_s
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return found


class Running:
    def __init__(self, words, folder, environment, log):
        self._out, self._err = log.with_suffix(".out"), log.with_suffix(".err")
        with self._out.open("w") as out, self._err.open("w") as err:
            self.process = psutil.Popen(
                [str(word) for word in words],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
            )

    @property
    def out(self):
        return self._out.read_text()

    @property
    def err(self):
        return self._err.read_text()

    def engines(self):
        return [p for p in self.process.children(recursive=True) if instance_id_of(p)]

    def engine(self):
        return wait_until(self.engines, "an engine")[0]

    def wait(self, status=0, limit_s=PATIENCE_S):
        assert self.process.wait(limit_s) == status, self.err
        assert "Traceback" not in self.err
        return self

    def result(self, status=0, limit_s=PATIENCE_S):
        result = json.loads(self.wait(status, limit_s).out)
        assert result["format"] == 1
        return result

    def results(self):
        return [json.loads(line) for line in self.out.splitlines(keepends=True) if line[-1] == "\n"]


class Harness:
    """What it starts inherits a temporary folder of its own, and is known by that."""

    def __init__(self, folder):
        self.folder = folder
        self.cwd, self.tmp = folder / "working dir", folder / "tmp"
        self.cwd.mkdir()
        self.tmp.mkdir()
        self._count = 0
        self._instance_ids = set()
        self._judged = {}
        self._closing = threading.Event()
        self._watcher = threading.Thread(target=self._watch)

    def __enter__(self):
        self._watcher.start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._watcher.join()
        for process in self.processes():
            with suppress(psutil.Error):
                process.kill()
        for instance_id in self._instance_ids:
            remove_shared_memory(instance_id)

    def start(self, words, env=None):
        ours = ("COMBOBOT_", "CROWDAI_", "DOOMWAD", "ORT_", "DISPLAY", "WAYLAND_")
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(ours)}
        self._count += 1
        environment = inherited | {"TMPDIR": str(self.tmp)} | (env or {})
        return Running(words, self.cwd, environment, self.folder / f"log{self._count}")

    def bot(self, *words, env=None):
        return self.start([*BOT, *words], env)

    def host(self, port, *words, minutes=5, bots=2):
        return self.bot(
            "host", "--port", port, "--minutes", minutes, "--bots", bots, "--json", *words
        )

    def join(self, port, *words, env=None):
        return self.bot("join", "--host", f"127.0.0.1:{port}", "--json", *words, env=env)

    def refuses(self, *words, saying, status=2):
        run = self.bot(*words).wait(status)
        assert run.out == ""
        (line,) = run.err.splitlines()
        assert saying in line

    def processes(self):
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                # A process that has yet to call exec shows its parent's environment.
                if (
                    self._judged.get(process)
                    or time.time() - process.create_time() < 5
                    or process not in self._judged
                ):
                    self._judged[process] = process.environ().get("TMPDIR") == str(self.tmp)
                if self._judged[process] and process.status() != psutil.STATUS_ZOMBIE:
                    found.append(process)
        return found

    def note(self, engine):
        """For one that may be gone before the watcher looks."""
        self._instance_ids.add(instance_id_of(engine))

    def leftovers(self):
        shared = [p for i in set(self._instance_ids) for p in Path("/dev/shm").glob(f"*{i}")]
        return [*self.processes(), *shared, *self.tmp.glob("*combobot*")]

    def assert_clean(self):
        with suppress(AssertionError):
            wait_until(lambda: not self.leftovers(), "clean-up", 10)
        left = self.leftovers()
        assert not left, f"left behind: {left}"

    def _watch(self):
        """Note our engines. A process that has had time to call exec is not looked at again."""
        settled = set()
        while not self._closing.wait(0.3):
            pids = set(psutil.pids())
            settled &= pids
            for pid in pids - settled:
                with suppress(psutil.Error):
                    process = psutil.Process(pid)
                    instance_id = instance_id_of(process)
                    if instance_id or time.time() - process.create_time() > 5:
                        settled.add(pid)
                    if instance_id and process.environ().get("TMPDIR") == str(self.tmp):
                        self._instance_ids.add(instance_id)
