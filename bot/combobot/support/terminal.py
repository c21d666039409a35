"""Output. Results go to standard output; progress and logs go to standard error."""

import json
import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table

from combobot.support import formats

LOG_EVERY_S = 30.0  # Where there is no terminal, progress is logged this often.

Rows = Iterable[Sequence[object]]

# No markup: players' names and paths are text.
errors = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        errors.print(prefix + one_line(record.getMessage()))


def one_line(text: str) -> str:
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def start_logging() -> None:
    for package in ("combobot", "combobot_training", "combobot_export", "combobot_experiments"):
        logger = logging.getLogger(package)
        logger.handlers, logger.propagate = [_Handler()], False
        logger.setLevel(logging.INFO)


def print_json(result: Mapping[str, object]) -> None:
    text = json.dumps({"format": formats.JSON_OUTPUT.version, **result}, allow_nan=False)
    print(text, flush=True)


def print_text(text: str) -> None:
    Console(markup=False, highlight=False, emoji=False, soft_wrap=True).print(one_line(text))


def print_table(headers: Sequence[str], rows: Rows) -> None:
    table = Table(box=None, pad_edge=False)
    for index, header in enumerate(headers):
        table.add_column(header, justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*("-" if cell is None else one_line(str(cell)) for cell in row))
    Console(markup=False, highlight=False, emoji=False).print(table)


def print_result(
    as_json: bool, result: Mapping[str, object], headers: Sequence[str], rows: Rows
) -> None:
    if as_json:
        print_json(result)
    else:
        print_table(headers, rows)


def _sparse_log() -> Callable[[str], None]:
    logged_at = time.monotonic()

    def log(text: str) -> None:
        nonlocal logged_at
        if not errors.is_terminal and time.monotonic() - logged_at >= LOG_EVERY_S:
            logged_at = time.monotonic()
            errors.print(text)

    return log


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """Yields a function that shows the latest state of a match."""
    log = _sparse_log()
    text_only = TextColumn("{task.description}", markup=False)
    with Progress(
        text_only, console=errors, transient=True, disable=not errors.is_terminal
    ) as line:
        task = line.add_task("starting")

        def show(text: str) -> None:
            line.update(task, description=one_line(text))
            log(one_line(text))

        yield show


@contextmanager
def progress_bar(title: str, total: int, done: int = 0) -> Iterator[Callable[[str], None]]:
    """Yields a function that counts one step, with a note on it."""
    log = _sparse_log()
    note = TextColumn("{task.description}", markup=False)
    columns = (title, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), note)
    with Progress(*columns, console=errors, disable=not errors.is_terminal) as bar:
        task = bar.add_task("", total=total, completed=done)

        def advance(text: str) -> None:
            bar.update(task, advance=1, description=one_line(text))
            log(f"{title} {bar.tasks[0].completed:.0f}/{total} {one_line(text)}")

        yield advance
