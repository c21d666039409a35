"""The results of a long run's games, saved as they come, so that the run can resume."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from combobot.cli.terminal import progress_bar
from combobot.jobs.executor import Executor
from combobot.jobs.job import JobFunction
from combobot.world.errors import BadInput, EngineLost
from combobot.world.files import check_file, make_folder, write_atomically

FORMAT = 1
LIMIT_MB = 256
_PARTS = ("plan", "results")


class Journal:
    def __init__(self, folder: Path, name: str, plan: Mapping[str, object]) -> None:
        """The journal of a run with another `plan` is refused, not overwritten."""
        self._name = name
        self._path = make_folder(folder) / f"{name}-journal.json"
        self._plan = json.loads(json.dumps(plan))
        self._results: dict[str, Any] = self._read() if self._path.exists() else {}

    def results(
        self,
        function: JobFunction,
        jobs: Mapping[str, object],
        executor: Executor,
        kept: Callable[[Any], Any],
    ) -> dict[str, Any]:
        """What is `kept` of each job's value, by the job's key. Only the missing ones are run."""
        keys = {id(job): key for key, job in jobs.items() if key not in self._results}
        lost = []
        with progress_bar(self._name, len(jobs), len(jobs) - len(keys)) as advance:
            missing = [jobs[key] for key in keys.values()]
            for outcome in executor.run(function, missing, self._path.parent):
                key = keys[id(outcome.spec)]
                if outcome.error is None:
                    self._results[key] = kept(outcome.value)
                    self._write()
                else:
                    lost.append(f"{key}: {outcome.error}")
                advance(key)
        if lost:
            raise EngineLost(f"lost the game {lost[0]}; run the command again to repeat it")
        return {key: self._results[key] for key in jobs}

    def _write(self) -> None:
        content = {"format": FORMAT, "plan": self._plan, "results": self._results}
        write_atomically(self._path, json.dumps(content).encode())

    def _read(self) -> dict[str, Any]:
        check_file(self._path, "journal", LIMIT_MB)
        try:
            found = json.loads(self._path.read_bytes())
            version = found["format"]
            plan, results = (dict(found[key]) if version == FORMAT else {} for key in _PARTS)
        except (ValueError, KeyError, TypeError, RecursionError):
            raise BadInput(f"{self._path} is damaged") from None
        if version != FORMAT:
            raise BadInput(f"{self._path} has format {version}, and this release reads {FORMAT}")
        if differing := [key for key, value in self._plan.items() if plan.get(key) != value]:
            raise BadInput(
                f"{self._path} holds a run that differs in {', '.join(differing)}: "
                "choose another --out, or remove that file"
            )
        return results
