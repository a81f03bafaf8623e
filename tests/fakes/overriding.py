"""A fake is ``Plain`` with a few methods overridden.

An override is a function of the implementation, of what the correct method returned, and of that
method's arguments. It returns what to use instead. ``{Plain.answerers: lambda g, seats:
seats[::-1]}`` sends every question round to the right.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from tests.fakes.plain import Plain

Method = Callable[..., Any]
Overrides = dict[Any, Any]  # from a method of Plain to its override
Faults = dict[str, dict[str, Overrides]]  # by the rule that is broken, then by name


def overridden(base: type[Plain], overrides: Overrides) -> type[Plain]:
    def method(usual: Method, override: Method) -> Method:
        return wraps(usual)(lambda g, *given: override(g, usual(g, *given), *given))

    names = {correct.__name__: override for correct, override in overrides.items()}
    return type("Fake", (base,), {n: method(getattr(base, n), o) for n, o in names.items()})


def always(*_: object) -> bool:
    return True


def never(*_: object) -> bool:
    return False


def only_if(condition: Callable[[Plain], object]) -> Method:
    """A check that wants this too."""
    return lambda g, ok, *_: ok and condition(g)


def or_if(condition: Callable[[Plain], object]) -> Method:
    """A check that lets this pass too."""
    return lambda g, ok, *_: ok or condition(g)


def then(effect: Callable[[Plain], object], when: Callable[[Plain], object] = always) -> Method:
    """A method that has this effect too."""

    def override(g: Plain, usual: object, *_: object) -> object:
        if when(g):
            effect(g)
        return usual

    return override


def on_refusal(check: Method, effect: Callable[[Plain], object]) -> Overrides:
    def override(g: Plain, reason: str, failed: str) -> str:
        if failed == check.__name__:
            effect(g)
        return reason

    return {Plain.refuse: override}


def in_view(key: str, value: Callable[[Plain], object]) -> Overrides:
    return {Plain.view: lambda g, view: view | {key: value(g)}}
