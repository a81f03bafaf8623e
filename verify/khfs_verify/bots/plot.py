"""A simulation as one web page, with no script and nothing to fetch. ``plot.html`` draws it."""

from collections.abc import Sequence
from importlib.resources import files
from math import ceil
from typing import NamedTuple

from khfs_verify.bots.statistics import Simulation
from khfs_verify.bots.summary import described, rows, scope, sides_of, wins

PAGE_START = '<!doctype html>\n<html lang="en" class="khfs-simulation">'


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
        rows=list(rows(found)),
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
