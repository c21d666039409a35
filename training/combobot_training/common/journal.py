"""The results of a long run's games, saved as they come, so that the run can resume."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from combobot.arena.jobs.executor import Executor
from combobot.arena.jobs.job import JobFunction
from combobot.support import formats
from combobot.support.errors import EngineLost
from combobot.support.files import check_file, make_folder
from combobot.support.locks import lock_until_exit
from combobot.support.terminal import progress_bar
from combobot_training.common.resuming import require_same

LIMIT_MB = 256


class Journal:
    def __init__(self, folder: Path, name: str, plan: Mapping[str, object]) -> None:
        """The journal of a run with another `plan` is refused, not overwritten."""
        self._name = name
        self._path = make_folder(folder) / f"{name}-journal.json"
        lock_until_exit(folder / f".{name}-journal.lock", "run")
        self._plan = json.loads(json.dumps(plan))
        self._results: dict[str, Any] = self._read() if self._path.exists() else {}

    def results(
        self,
        function: JobFunction,
        jobs: Mapping[str, object],
        executor: Executor,
        kept: Callable[[Any], Any],
    ) -> dict[str, Any]:
        """Run the jobs that have no saved result, and return `kept` of each job's, by its key."""
        keys = {id(job): key for key, job in jobs.items() if key not in self._results}
        lost = []
        with progress_bar(self._name, len(jobs), len(jobs) - len(keys)) as advance:
            missing = [jobs[key] for key in keys.values()]
            for outcome in executor.run(function, missing, self._path.parent):
                key = keys[id(outcome.spec)]
                if outcome.error is None:
                    self._results[key] = kept(outcome.value)
                    content = {"plan": self._plan, "results": self._results}
                    formats.JOURNAL.write(self._path, content)
                else:
                    lost.append(f"{key}: {outcome.error}")
                advance(key)
        if lost:
            raise EngineLost(f"lost the game {lost[0]}; run the command again to repeat it")
        return {key: self._results[key] for key in jobs}

    def _read(self) -> dict[str, Any]:
        check_file(self._path, "journal", LIMIT_MB)
        with formats.JOURNAL.reading(self._path.read_bytes(), self._path, "is damaged") as found:
            plan, results = dict(found["plan"]), dict(found["results"])
        require_same(self._path, plan, self._plan)
        return results
