"""A simulation's figures as labelled rows, for the terminal and for the page alike."""

from collections.abc import Iterator
from os.path import basename
from typing import NamedTuple

from khfs_ref.errors import printable, quote
from khfs_ref.records.notation.writer import rules_to_text
from khfs_verify.bots.statistics import Estimate, Simulation


class Figure(NamedTuple):
    label: str
    estimate: Estimate | None
    is_share: bool = True
    is_rare: bool = False  # and so not worth a row if it never happened


def sides_of(found: Simulation) -> dict[str, Simulation]:
    return {"first": found, "second": found.versus} if found.versus else {"played": found}


def described(side: Simulation) -> str:
    rules, bots = side.rules, side.bots
    house = "".join(f", house rule {quote(name)}" for name, _ in rules.house)
    line_up = ", ".join(bots) if len(set(bots)) > 1 else f"{len(bots)} × {bots[0]}"
    return printable(f"{rules_to_text(rules)}{house}; {line_up}")


def scope(found: Simulation) -> str:
    games = f"{found.games:,} games"
    if found.same_deals is not None:
        return f"{games} each, on {'the same' if found.same_deals else 'other'} deals"
    deals = f"{found.deals:,} deal{'s' * (found.deals > 1)}"
    return f"{games} on {deals}" if found.deals < found.games else games


def figures_of(side: Simulation, found: Simulation) -> Iterator[Figure]:
    """Those of one side of ``found``, or of its differences, always with the same labels."""
    yield Figure("questions", side.questions, is_share=False)
    is_rotated = found.deals < found.games
    for index, wins in enumerate(side.wins):
        bots = dict.fromkeys(each.bots[index] for each in sides_of(found).values())
        names = " / ".join(map(basename, bots))
        yield Figure(printable(f"{'bot' if is_rotated else 'seat'} {index} ({names}) wins"), wins)
    for seat, wins in enumerate(side.seat_wins if is_rotated else ()):
        yield Figure(f"seat {seat} wins", wins)
    yield Figure("nobody wins", side.no_winner)
    yield Figure("  no legal move is left", side.no_move, is_rare=True)
    yield Figure("  given up as too long", side.given_up, is_rare=True)
    for number, formula in enumerate(side.formulas, 1):
        yield Figure(f"formula {number} comes true", formula.share)
        yield Figure("  questions until then", formula.questions, is_share=False)


def legend(found: Simulation) -> Iterator[str]:
    if found.versus:
        yield from (f"{name}: {described(side)}" for name, side in sides_of(found).items())
    for number, each in enumerate(found.formulas, 1):
        yield printable(f"formula {number}: {each.formula}")


def rows(found: Simulation) -> Iterator[list[str]]:
    """A heading, and a row for each figure. In a comparison the interval is the difference's."""
    columns = [*sides_of(found).values(), *filter(None, [found.difference])]
    headings = ["first", "second", "difference"] if found.versus else [""]
    yield [scope(found), *headings, "95% interval"]
    for row in zip(*(figures_of(column, found) for column in columns), strict=True):
        if row[0].is_rare and not any(each.estimate and each.estimate.value for each in row):
            continue
        form = ".1%" if row[0].is_share else ".1f"
        forms = [form, form, f"+{form}" if row[0].is_share else "+.2f"][: len(row)]
        estimates = [each.estimate for each in row]
        values = [f"{e.value:{f}}" if e else "-" for e, f in zip(estimates, forms, strict=True)]
        last, form = estimates[-1], forms[-1]
        yield [row[0].label, *values, f"{last.low:{form}} to {last.high:{form}}" if last else "-"]
