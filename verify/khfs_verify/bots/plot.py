"""A simulation as one web page, with no script and nothing to fetch."""

from collections.abc import Sequence
from html import escape
from math import ceil

from khfs_verify.bots.statistics import Simulation
from khfs_verify.bots.summary import described, figures_of, rows, scope, sides_of

PAGE_START = '<!doctype html>\n<html lang="en" class="khfs-simulation">'
_STYLE = """
:root { color-scheme: light dark; --ink: #1d1c1a; --line: #dcd9d2; --0: #1f6fc4; --1: #c25e00 }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e6e4df; --line: #44474d; --0: #62a9f5; --1: #f5a04c }
}
body { max-width: 62rem; margin: auto; padding: 1rem; color: var(--ink); overflow-wrap: anywhere;
  font: 15px/1.4 system-ui, sans-serif }
h1 { font-size: 1.4rem }
ul { padding: 0; list-style: none }
li svg { width: 2rem; height: 0.7rem; margin-right: 0.5rem }
.plots { display: grid; gap: 1.5rem; grid-template-columns: repeat(auto-fill, minmax(18rem, 1fr)) }
@media (min-width: 60rem) { .plots { grid-template-columns: 1fr 1fr } }
figure { margin: 0 }
figcaption { font-weight: 600 }
text { fill: var(--ink); font-size: 13px }
path { fill: none; stroke: var(--line) }
.side0 { stroke: var(--0); stroke-width: 2.5 }
.side1 { stroke: var(--1); stroke-width: 2.5; stroke-dasharray: 6 3 }
circle.side0 { fill: var(--0) }
circle.side1 { fill: Canvas; stroke-dasharray: none }
.table { margin-top: 1.5rem; overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; overflow-wrap: normal }
th, td { padding: 0.2rem 0.6rem; border-bottom: 1px solid var(--line); text-align: right }
th:first-child { min-width: 7rem; text-align: left; white-space: pre-wrap; overflow-wrap: anywhere }
tbody th { font-weight: normal }
td { white-space: nowrap }
"""
_LEFT, _RIGHT, _TOP, _BOTTOM = 45, 420, 12, 212


def simulation_page(found: Simulation) -> str:
    sides = list(sides_of(found).values())
    key = "".join(
        f'<li><svg aria-hidden="true"><path class="side{index}" d="M0 6H32"/></svg>'
        f"{name}: {escape(described(side))}</li>"
        for index, (name, side) in enumerate(sides_of(found).items())
    )
    plots = [_curves("Games that are over", [side.over_by_question for side in sides])]
    for index, each in enumerate(found.formulas):
        caption = f"Games in which formula {index + 1} has come true: {each.formula}"
        plots.append(_curves(caption, [side.formulas[index].by_question for side in sides]))
    return (
        f'{PAGE_START}\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{scope(found)}</title>\n<style>{_STYLE}</style>\n"
        f"<main><h1>{scope(found)}</h1>\n<ul>{key}</ul>\n"
        f'<div class="plots">{_wins(found)}{"".join(plots)}</div>\n'
        f"{_table(list(rows(found)))}</main>\n</html>\n"
    )


def _curves(caption: str, curves: Sequence[Sequence[float]]) -> str:
    """Shares by the number of questions. A long, flat tail is left out."""
    needed = max(sum(share < 0.99 * curve[-1] for share in curve) for curve in curves)
    step = _step(needed + 1)
    most = step * ceil((needed + 1) / step)
    marks = []
    for percent in range(0, 101, 25):
        y = _between(_BOTTOM, _TOP, percent / 100)
        marks.append(
            f'<path d="M{_LEFT} {y}H{_RIGHT}"/>{_text(_LEFT - 6, y + 4, f"{percent}%", "end")}'
        )
    for questions in range(0, most + 1, step):
        marks.append(_text(_between(_LEFT, _RIGHT, questions / most), _BOTTOM + 17, questions))
    marks.append(_text((_LEFT + _RIGHT) / 2, _BOTTOM + 36, "questions asked"))
    for index, curve in enumerate(curves):
        steps = "".join(
            f"H{_between(_LEFT, _RIGHT, questions / most)}V{_between(_BOTTOM, _TOP, share)}"
            for questions, share in enumerate(curve[: most + 1])
        )
        marks.append(f'<path class="side{index}" d="M{_LEFT} {_BOTTOM}{steps}H{_RIGHT}"/>')
    return _figure(caption, marks, _BOTTOM + 42)


def _wins(found: Simulation) -> str:
    """Each share of the wins as a point on its interval, below its label."""
    by_side = [
        [
            (each.label, each.estimate)
            for each in figures_of(side, found)
            if each.label.endswith("wins") and each.estimate
        ]
        for side in sides_of(found).values()
    ]
    highest = ceil(100 * max(estimate.high for side in by_side for _, estimate in side))
    step, height = _step(highest), 22 + 10 * len(by_side)
    most, bottom = step * ceil(highest / step), height * len(by_side[0]) + 4

    def x(share: float) -> float:
        return _between(15, _RIGHT, 100 * share / most)

    marks = [
        f'<path d="M{x(n / 100)} 0V{bottom}"/>{_text(x(n / 100), bottom + 16, f"{n}%")}'
        for n in range(0, most + 1, step)
    ]
    for row, (label, _) in enumerate(by_side[0]):
        short = label if len(label) <= 60 else f"{label[:24]}…{label[-35:]}"
        marks.append(_text(18, row * height + 15, short, "start"))
        for index, side in enumerate(by_side):
            estimate, y = side[row][1], row * height + 25 + 10 * index
            marks.append(
                f'<path class="side{index}" d="M{x(estimate.low)} {y}H{x(estimate.high)}"/>'
                f'<circle class="side{index}" cx="{x(estimate.value)}" cy="{y}" r="3"/>'
            )
    return _figure("Wins, with 95% intervals", marks, bottom + 22)


def _table(lines: list[list[str]]) -> str:
    head, *body = ([escape(cell) for cell in line] for line in lines)
    heading = "".join(f'<th scope="col">{cell or "measured"}</th>' for cell in head)
    cells = "".join(
        f'<tr><th scope="row">{label}</th><td>{"</td><td>".join(values)}</td></tr>\n'
        for label, *values in body
    )
    return (
        '<div class="table" role="region" aria-label="The figures" tabindex="0">'
        f"<table><thead><tr>{heading}</tr></thead>\n<tbody>{cells}</tbody></table></div>"
    )


def _figure(caption: str, marks: list[str], height: float) -> str:
    return (
        f'<figure><figcaption>{escape(caption)}</figcaption><svg viewBox="0 0 440 {height}" '
        f'role="img" aria-label="A plot of figures in the table">{"".join(marks)}</svg></figure>\n'
    )


def _text(x: float, y: float, words: object, anchor: str = "middle") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(str(words))}</text>'


def _between(start: float, end: float, share: float) -> float:
    return round(start + (end - start) * share, 1)


def _step(most: int) -> int:
    """A round distance between the marks of an axis."""
    return next(step for step in (1, 2, 5, 10, 20, 50, 100, 200, 500) if 7 * step >= most)
