"""What lets the training sandbox run the runtime's own memory, Shoot and features.

A `compilable` function keeps to loops, numbers and records, so that numba can compile it. In play,
a record is a plain object. The sandbox lays the same fields out in an array.
"""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

Function = TypeVar("Function", bound=Callable[..., Any])

COMPILABLE = list[Callable[..., Any]]()


def compilable(function: Function) -> Function:
    COMPILABLE.append(function)
    return function


class Record:
    """All its fields start at zero. A list states its length, as in `Annotated[list[int], 4]`."""

    def __init__(self) -> None:
        own_kind: type = type(self)
        for name, (kind, length) in layout(own_kind).items():
            setattr(self, name, [zero(kind) for _ in range(length)] if length else zero(kind))


@cache
def layout(kind: type) -> dict[str, tuple[type, int]]:
    """Return the type of each field of a record or a dataclass, and its length or else 0."""
    return {
        name: (get_args(get_args(hint)[0])[0], get_args(hint)[1])
        if get_origin(hint) is Annotated
        else (hint, 0)
        for name, hint in get_type_hints(kind, include_extras=True).items()
    }


def zero(kind: Any) -> Any:
    if hasattr(kind, "__dataclass_fields__"):
        parts = layout(kind).values()
        return kind(*((zero(part),) * length if length else zero(part) for part, length in parts))
    return kind()
