"""Forms that are filled in one tap at a time.

A form is a plain function that calls :meth:`Form.pick` for each thing that it needs, and returns
what they add up to. It is run afresh on the picks of each tap, and stops at the first that is
missing or no longer on offer. So the server keeps nothing between taps, and every pick is checked.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from itertools import groupby
from typing import Any, Generic, NamedTuple, TypeVar

from msgspec.structs import replace

from khfs_ref import Ask, Deck
from khfs_ref.core.moves import addressees
from khfs_verify.viewer.narration import PageNames
from khfs_verify.web.commands import Json, Tap, button

T = TypeVar("T")


class Option(NamedTuple, Generic[T]):
    """Options with the same ``heading`` share a row. ``note`` is shown small, below the label."""

    value: T
    label: str
    heading: str = ""
    note: str = ""

    def __str__(self) -> str:
        return f"{self.heading} {self.label}".lstrip()


class Field(NamedTuple):
    """One thing that a form needs. ``picked`` is a key of ``options``, or None if it is open."""

    name: str
    prompt: str
    options: Mapping[str, Option[Any]]
    picked: str | None
    is_possible: Callable[[Any], bool]
    has_default: bool


class _Unfinished(Exception):
    pass


class Form:
    """One run of a form on the picks of a tap. ``fields`` are those that it has reached."""

    def __init__(self, tap: Tap, names: PageNames) -> None:
        self.tap = tap
        self.names = names
        self.fields: list[Field] = []

    def run(self, fill: Callable[["Form"], T]) -> T | None:
        """What the picks add up to, or None if one is missing."""
        with suppress(_Unfinished):
            return fill(self)
        return None

    def pick(
        self,
        name: str,
        prompt: str,
        options: Mapping[str, Option[T]],
        is_possible: Callable[[T], bool] = lambda _: True,
        default: str | None = None,
    ) -> T:
        """``is_possible`` only orders the options, and is called only if they are shown."""
        key = self.tap.picks.get(name, default)
        picked = key if key in options else None
        self.fields.append(Field(name, prompt, options, picked, is_possible, default is not None))
        if picked is None:
            raise _Unfinished
        return options[picked].value

    def seats(self, seats: Iterable[int]) -> dict[str, Option[int]]:
        return {str(seat): Option(seat, self.names.seat(seat)) for seat in seats}

    def cards(self, cards: Iterable[str], notes: Mapping[str, str] = {}) -> dict[str, Option[str]]:
        return {c: Option(c, self.names.card(c), note=notes.get(c, "")) for c in cards}

    def one_of_each_kind(
        self,
        name: str,
        prompt: str,
        is_possible: Callable[[tuple[str, ...]], bool] = lambda _: True,
        notes: Mapping[str, str] = {},
        way_out: str | None = None,
    ) -> tuple[str, ...]:
        """``is_possible`` judges the first few cards. Taking the ``way_out`` gives no cards."""

        def may_follow(before: tuple[str, ...], card: str) -> bool:
            return not card or is_possible((*before, card))

        picked: list[str] = []
        for number, kind in enumerate(self.names.deck.kinds):
            options = self.cards(kind, notes)
            if way_out and not number:
                options[""] = Option("", way_out)
            which = f"{prompt} which {self.names.kind(number)}?"
            card = self.pick(f"{name}{number}", which, options, partial(may_follow, (*picked,)))
            if not card:
                break
            picked.append(card)
        return tuple(picked)

    def question(
        self,
        asker: int,
        may_ask: Callable[[tuple[str, ...], int | None], bool],
        notes: Mapping[str, str],
    ) -> Ask:
        """``may_ask`` judges the first few cards, or all of them with the seat that is asked."""
        record = self.names.record
        prompt = f"{self.names.seat(asker)} asks about"
        cards = self.one_of_each_kind("card", prompt, lambda first: may_ask(first, None), notes)
        seats = addressees(record.rules.without_house(), record.players, asker)
        others = self.seats(seat for seat in seats if seat is not None)
        if len(others) < 2:
            return Ask(asker, cards, seats[0])
        return Ask(asker, cards, self.pick("to", "Who is asked?", others, partial(may_ask, cards)))

    def _with_pick(self, name: str, key: str) -> Tap:
        return replace(self.tap, picks=self._picks | {name: key}, asking=None)

    @property
    def _picks(self) -> dict[str, str]:
        """The tap's picks, and each default that was taken, so that it cannot change later."""
        return self.tap.picks | {f.name: f.picked for f in self.fields if f.picked is not None}

    def step(self, links: list[Json], title: str = "") -> Json:
        """What the page shows of the form: the picks so far, and the options for one field.

        That is the field that the tap is asking for, or else the open one, if there is one.
        """
        fields = {field.name: field for field in self.fields}
        last = self.fields[-1]
        shown = fields.get(self.tap.asking or "") or (last if last.picked is None else None)
        options = list(shown.options.items()) if shown else []
        possible = [each for each in options if shown and shown.is_possible(each[1].value)]
        possible = possible or options  # an earlier entry is at fault, and not this one
        return plain_step(shown.prompt if shown else "Tap the part that is wrong.", links) | {
            "title": title,
            "picked": self._picked(shown),
            "rows": self._rows(shown, possible),
            "unlikely": self._rows(shown, [each for each in options if each not in possible]),
            "again": replace(self.tap, asking=shown.name if shown else ""),
        }

    def _picked(self, shown: Field | None) -> list[Json]:
        """A button for each pick so far. At a form's start, when the only pick is a default such
        as the asker, its alternatives are shown too, so that one tap can change it."""
        first, *later = self.fields
        if first.has_default and len(later) == 1 and later[0] is shown and shown.picked is None:
            return self._alternatives(first)
        return [
            button(str(field.options[field.picked]), self._asking(field), pressed=field is shown)
            for field in self.fields
            if field.picked is not None
        ]

    def _alternatives(self, field: Field) -> list[Json]:
        possible = {key for key, option in field.options.items() if field.is_possible(option.value)}
        buttons = [
            button(option.label, self._with_pick(field.name, key), pressed=key == field.picked)
            for key, option in field.options.items()
            if key == field.picked or key in possible
        ]
        if len(possible) < len(field.options):
            buttons.append(button("Another…", self._asking(field)))
        return buttons

    def _asking(self, field: Field) -> Tap:
        return replace(self.tap, picks=self._picks, asking=field.name)

    def _rows(self, field: Field | None, options: list[tuple[str, Option[Any]]]) -> list[Json]:
        return [
            {
                "heading": heading,
                "buttons": [
                    button(o.label, self._with_pick(field.name, key), note=o.note) for key, o in row
                ],
            }
            for heading, row in groupby(options, key=lambda each: each[1].heading)
            if field
        ]


def by_kind(field: str, cards: tuple[str, ...] | None, deck: Deck) -> dict[str, str]:
    """The picks with which :meth:`Form.one_of_each_kind` gives these cards."""
    if cards is None:
        return {f"{field}0": ""}
    kinds = enumerate(deck.kinds)
    return {f"{field}{number}": card for number, kind in kinds for card in cards if card in kind}


def plain_step(prompt: str, links: list[Json]) -> Json:
    """A step with nothing to pick."""
    return {"title": "", "prompt": prompt, "picked": [], "rows": [], "unlikely": [], "links": links}
