"""Reading what users wrote, and writing so that a kill leaves the old file or the new one."""

import codecs
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from combobot.support.errors import BadInput

MEGABYTE = 1 << 20


def shipped(folder: str) -> Path:
    """A top-level folder of the repository, which a wheel carries inside the package."""
    package = Path(__file__).parents[1]
    return package / folder if (package / folder).is_dir() else package.parents[1] / folder


def check_file(path: Path, what: str, limit_mb: int) -> int:
    """The size of a readable, ordinary file within the limit."""
    try:
        if not path.is_file():
            raise BadInput(f"{what} {path} {'is not a file' if path.exists() else 'is missing'}")
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
    except OSError as error:
        raise BadInput(f"cannot read {what} {path}: {error.strerror}") from None
    if size > limit_mb * MEGABYTE:
        raise BadInput(f"{what} {path} is over the limit of {limit_mb} MB")
    return size


def read_text(path: Path, what: str) -> str:
    """A text file of up to 1 MB, with any line ending, in any encoding that editors save."""
    check_file(path, what, limit_mb=1)
    raw = path.read_bytes()
    wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = raw.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = raw.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def make_folder(path: Path) -> Path:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"cannot create the folder {path}: {error.strerror}") from None
    if not os.access(path, os.W_OK):
        raise BadInput(f"cannot write to the folder {path}")
    return path


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    partial = path.with_name(f".{path.name}.partial")
    with partial.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
