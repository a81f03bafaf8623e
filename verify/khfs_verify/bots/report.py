"""A simulation's figures as labelled rows for the terminal, and as one web page with plots.

The page has no script and nothing to fetch. ``plot.html`` draws it.
"""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from math import ceil
from os.path import basename
from typing import NamedTuple

from khfs_ref.core.dealing import face_down_count
from khfs_ref.errors import printable, quote
from khfs_ref.records.notation.writer import rules_to_text
from khfs_verify.bots.statistics import Estimate, Part, Simulation

PAGE_START = '<!doctype html>\n<html lang="en" class="khfs-simulation">'


class Figure(NamedTuple):
    """One estimate, with the label of its row."""

    label: str
    estimate: Estimate | None
    is_share: bool = True
    is_rare: bool = False  # and so not worth a row if it never happened


def rows(found: Simulation) -> Iterator[list[str]]:
    """A heading, and a row for each figure. In a comparison the interval is the difference's."""
    columns = list(sides_of(found).values())
    headings = [""]
    if found.difference:
        columns.append(found.difference)
        headings = ["first", "second", "difference"]
    yield [scope(found), *headings, "95% interval"]
    for row in zip(*(_figures(column, found) for column in columns), strict=True):
        has_happened = any(each.estimate and each.estimate.value for each in row)
        if has_happened or not row[0].is_rare:
            yield [row[0].label, *_cells(row)]


def _cells(row: Sequence[Figure]) -> Iterator[str]:
    """The value of each side and of any difference, and then the interval of the last of those."""
    forms = (".1%", ".1%", "+.1%") if row[0].is_share else (".1f", ".1f", "+.2f")
    for figure, form in zip(row, forms, strict=False):
        yield f"{figure.estimate.value:{form}}" if figure.estimate else "-"
    last = row[-1].estimate
    yield f"{last.low:{form}} to {last.high:{form}}" if last else "-"


def _figures(column: Simulation, found: Simulation) -> Iterator[Figure]:
    """The figures of one side of ``found``, or of its difference, always with the same labels."""
    yield Figure("questions", column.questions, is_share=False)
    for label, estimate in wins(column, found).items():
        yield Figure(label, estimate)
    yield Figure("  no legal move is left", column.no_move, is_rare=True)
    yield Figure("  given up as too long", column.given_up, is_rare=True)
    yield Figure("ends in a forced guess", column.forced_guess, is_rare=True)
    for number, formula in enumerate(column.formulas, 1):
        yield Figure(f"formula {number} comes true", formula.share)
        yield Figure("  questions until then", formula.questions, is_share=False)
    for number, split in enumerate(column.splits, 1):
        yield Figure(f"split {number} holds", split.share)
        for where, part in (("holds", split.holds), ("fails", split.fails)):
            label = f"  where it {where}:"
            yield Figure(f"{label} questions", part.questions if part else None, is_share=False)
            for who in wins(column, found):
                yield Figure(f"{label} {who}", wins(part, found)[who] if part else None)


def hand_tables(found: Simulation) -> dict[str, list[list[str]]]:
    """The wins by the shape of the hand, if they were measured: a table for each side."""
    return {
        f"The hands of the {name} side" if found.versus else "The hands": list(_hand_rows(side))
        for name, side in sides_of(found).items()
        if side.hand_wins
    }


def _hand_rows(side: Simulation) -> Iterator[list[str]]:
    yield ["a hand with", "hands", "wins", "95% interval"]
    for each in side.hand_wins:
        cells = _cells([Figure("", each.wins)])
        yield [shape_in_words(each.kind, each.cards), f"{each.hands:,}", *cells]


def shape_in_words(kind: str | None, cards: int) -> str:
    noun = "card" if cards == 1 else "cards"
    return f"{cards} {noun} in all" if kind is None else f"{cards} {printable(kind)} {noun}"


def wins(column: Simulation | Part, found: Simulation) -> dict[str, Estimate]:
    """The shares of the wins, by label: each bot's, each seat's if bots moved, and nobody's."""
    is_rotated = found.deals < found.games
    shares = {}
    for index, share in enumerate(column.wins):
        bots = dict.fromkeys(side.bots[index] for side in sides_of(found).values())
        names = printable(" / ".join(map(basename, bots)))
        shares[f"{'bot' if is_rotated else 'seat'} {index} ({names}) wins"] = share
    if is_rotated:
        shares |= {f"seat {seat} wins": share for seat, share in enumerate(column.seat_wins)}
    shares["nobody wins"] = column.no_winner
    return shares


def legend(found: Simulation) -> Iterator[str]:
    """Lines that say what the sides and the numbered formulas are, and why bots may guess."""
    if found.versus:
        yield from (f"{name}: {described(side)}" for name, side in sides_of(found).items())
    if any(face_down_count(side.rules, len(side.bots)) for side in sides_of(found).values()):
        yield "Nobody looks at the cards that lie face down, so a game may come down to a guess."
    for number, each in enumerate(found.formulas, 1):
        yield printable(f"formula {number}: {each.formula}")
    for number, split in enumerate(found.splits, 1):
        yield printable(f"split {number}: {split.formula}")


def sides_of(found: Simulation) -> dict[str, Simulation]:
    """The one side, or the two of a comparison, by name."""
    return {"first": found, "second": found.versus} if found.versus else {"played": found}


def described(side: Simulation) -> str:
    """The rules and the bots of one side."""
    bots = side.bots
    house = "".join(f", house rule {quote(name)}" for name, _ in side.rules.house)
    line_up = ", ".join(bots) if len(set(bots)) > 1 else f"{len(bots)} × {bots[0]}"
    return printable(f"{rules_to_text(side.rules)}{house}; {line_up}")


def scope(found: Simulation) -> str:
    """How many games were played, and on how many deals."""
    games = f"{found.games:,} games"
    if found.same_deals is not None:
        return f"{games} each, on {'the same' if found.same_deals else 'other'} deals"
    if found.deals == found.games:
        return games
    return f"{games} on {found.deals:,} {'deal' if found.deals == 1 else 'deals'}"


class _Distribution(NamedTuple):
    """A plot with a curve for each side: its share of the games by the number of questions."""

    caption: str
    curves: Sequence[Sequence[float]]

    @property
    def ticks(self) -> range:
        """The axis leaves out a long, flat tail."""
        rising = max(sum(share < 0.99 * curve[-1] for share in curve) for curve in self.curves)
        return _ticks(rising + 1)


def simulation_page(found: Simulation) -> str:
    from jinja2 import StrictUndefined, Template  # slow to import

    sides = sides_of(found)
    over = [side.over_by_question for side in sides.values()]
    distributions = [_Distribution("Games that are over", over)]
    for index, each in enumerate(found.formulas):
        caption = f"Games in which formula {index + 1} has come true: {each.formula}"
        curves = [side.formulas[index].by_question for side in sides.values()]
        distributions.append(_Distribution(caption, curves))
    shares = [wins(side, found) for side in sides.values()]
    highest = max(estimate.high for side in shares for estimate in side.values())

    source = (files("khfs_verify.bots") / "plot.html").read_text("utf-8")
    template: Template = Template(
        source,
        autoescape=True,
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=StrictUndefined,
    )
    return template.render(
        title=scope(found),
        sides={name: described(side) for name, side in sides.items()},
        wins=[(_shortened(label), [side[label] for side in shares]) for label in shares[0]],
        percents=_ticks(ceil(100 * highest)),
        distributions=distributions,
        tables={"The figures": list(rows(found)), **hand_tables(found)},
        splits=[split.formula for split in found.splits],
        between=_between,
    )


def _ticks(most: int) -> range:
    """Up to eight round numbers for an axis that reaches ``most``."""
    step = next(step for step in (1, 2, 5, 10, 20, 50, 100, 200, 500) if 7 * step >= most)
    return range(0, most + step, step)


def _between(start: float, end: float, share: float) -> float:
    return round(start + (end - start) * share, 1)


def _shortened(label: str) -> str:
    return label if len(label) <= 60 else f"{label[:24]}…{label[-35:]}"
