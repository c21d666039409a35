"""Reading what users wrote, and writing so that a kill leaves the old file or the new one."""

import hashlib
import math
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from charset_normalizer import from_bytes

from combobot.support.errors import BadInput, WriteFailed

MEGABYTE = 1 << 20
# A settings file is too short to choose among all encodings, so only those of editors are tried.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def shipped(folder: str) -> Path:
    """Find a top-level folder of the repository, which a wheel carries inside the package."""
    package = Path(__file__).parents[1]
    return package / folder if (package / folder).is_dir() else package.parents[1] / folder


def check_file(path: Path, what: str, limit_mb: int) -> int:
    """Return the size of a file, which must be readable, ordinary and within the limit."""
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
    """Read a text file of up to 1 MB, with any line ending, as UTF-8, UTF-16 or Windows-1252."""
    check_file(path, what, limit_mb=1)
    text = from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=math.inf).best()
    if text is None:
        raise BadInput(f"{what} {path} is not text: save it as UTF-8")
    return str(text).replace("\r\n", "\n").replace("\r", "\n")


def make_folder(path: Path, *inner: str) -> Path:
    """Make the folder that the user named, and ours inside it. Only the user's may be a link."""
    for name in inner:
        if (path := path / name).is_symlink():
            raise BadInput(f"{path} is a link, and nothing is written through one: remove it")
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"cannot create the folder {path}: {error.strerror}") from None
    if not os.access(path, os.W_OK):
        raise BadInput(f"cannot write to the folder {path}")
    return path


@contextmanager
def creating(path: Path, buffer_bytes: int = -1) -> Iterator[BinaryIO]:
    """Yield a file under a name that nothing has yet. If it stays empty, it is removed again."""
    try:
        file = path.open("xb", buffer_bytes)
    except FileExistsError:
        raise BadInput(f"{path} already exists: choose another name, or remove it") from None
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from None
    try:
        with file:
            yield file
    finally:
        with suppress(OSError):
            if not path.stat().st_size:
                path.unlink()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a file that replaces `path` once it is complete, and is removed if it never is.

    Where `path` is a link, the link is replaced, and what it led to stays as it was.
    """
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        if isinstance(error, WriteFailed) or error.filename not in (None, str(partial)):
            raise  # The caller failed on another file.
        raise WriteFailed(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        with suppress(OSError):
            partial.unlink()


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
