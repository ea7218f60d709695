"""Ask the disk each question once, during a piece of work that only reads.

Finding the scope of a hundred folders would otherwise read the same few files hundreds
of times. Outside `with one_look()` nothing is remembered, so a long-running process
still sees every change.
"""

import contextlib
import functools
from collections.abc import Callable, Hashable, Iterator
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")

_results: ContextVar[dict[Hashable, Any] | None] = ContextVar("results", default=None)


@contextlib.contextmanager
def one_look() -> Iterator[None]:
    token = _results.set({})
    try:
        yield
    finally:
        _results.reset(token)


def once_per_look(function: Callable[P, T]) -> Callable[P, T]:
    """Make a function remember its results, but only inside `with one_look()`."""

    @functools.wraps(function)
    def remembering(*arguments: P.args, **options: P.kwargs) -> T:
        results = _results.get()
        if results is None:
            return function(*arguments, **options)
        key = (function, arguments, *options.items())
        if key not in results:
            results[key] = function(*arguments, **options)
        return cast(T, results[key])

    return remembering
