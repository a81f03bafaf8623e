"""Memoised methods."""

from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import Concatenate, ParamSpec, TypeVar, cast

Owner = TypeVar("Owner")
P = ParamSpec("P")
T = TypeVar("T")


def memoised(method: Callable[Concatenate[Owner, P], T]) -> "cached_property[Callable[P, T]]":
    """``functools.cache`` with a table for each instance, so that its BDDs are freed with it."""
    return cached_property(lambda owner: cast("Callable[P, T]", cache(partial(method, owner))))
