"""Play the simulations behind the page on bots, and rewrite their tables."""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path

from khfs_ref import Rules, load_rules
from khfs_verify import Estimate, simulate
from khfs_verify.bots.report import simulation_page
from tools.benchmarks.measuring import EXAMPLES

HERE = Path(__file__).parent
Table = Iterator[list[str]]


def tables() -> Table:
    yield ["Seats", "Questions", "Questions each", "Wins by seat, %", "Seat 0, % (a fair share)"]
    for players in range(2, 7):
        rules = Rules(leftovers="dealt" if 20 % players else "none")
        found = simulate(2_000, players, rules, jobs=None)
        yield [
            str(players),
            _plus_minus(found.questions),
            f"{found.questions.value / players:.1f}",
            ", ".join(f"{100 * share.value:.1f}" for share in found.wins),
            f"{_plus_minus(found.wins[0], 100)} ({100 / players:.1f})",
        ]


def bluffing() -> Table:
    yield ["The one", "The other three", "Games", "The one wins, %"]
    for others, games, ones in (
        ("deducing", 2_000, ["never", "always"]),
        ("trusting", 400, ["never", "deducing", "always"]),
    ):
        for one in ones:
            bots = [_bot("bluffing", name) for name in (one, others, others, others)]
            found = simulate(games, bots=bots, jobs=None)
            yield [f"`{one}`", f"`{others}`", f"{games:,}", _plus_minus(found.wins[0], 100)]


def forbidding() -> Table:
    yield ["Rules", "Questions", "Seat 0 wins, %"]
    found = simulate(300, versus_rules=load_rules(EXAMPLES / "house" / "no-bluffs.json"), jobs=None)
    (HERE / "forbidding.html").write_text(simulation_page(found), encoding="utf-8")
    sides = {"standard": found, "no bluffs": found.versus, "the difference": found.difference}
    for name, side in sides.items():
        assert side
        yield [name, _plus_minus(side.questions), _plus_minus(side.wins[0], 100)]


def choosing() -> Table:
    yield ["Seat 0, at least once", "Games, %"]
    choice = "shows(0) and count(c in cards: named(c) and holds(0, c)) = 2"
    old = "exists c in cards: named(c) and previously(once(shows(0, c)))"
    watched = {"has a choice": choice, "may choose a card shown before": f"{choice} and {old}"}
    found = simulate(600, watch=list(watched.values()), jobs=None)
    for what, formula in zip(watched, found.formulas, strict=True):
        yield [what, _plus_minus(formula.share, 100)]


def showing() -> Table:
    yield ["The one shows", "Change in its wins, points", "Change in the questions"]
    for name in ("old_card", "fresh_card", "largest_kind"):
        bots = [_bot("showing", name), *["deducing"] * 3]
        change = simulate(1_200, versus_bots=bots, jobs=None).difference
        assert change
        yield [
            f"`{name}`",
            _plus_minus(change.wins[0], 100),
            _plus_minus(change.questions, form=".2f"),
        ]


def _bot(file: str, name: str) -> str:
    return name if name == "deducing" else f"{EXAMPLES / 'bots' / file}.py:{name}"


def _plus_minus(estimate: Estimate, scale: int = 1, form: str = ".1f") -> str:
    return f"{scale * estimate.value:{form}} ± {scale * (estimate.high - estimate.low) / 2:{form}}"


def main() -> None:
    experiments: list[Callable[[], Table]] = [bluffing, forbidding, choosing, showing, tables]
    by_name = {experiment.__name__: experiment for experiment in experiments}
    parser = argparse.ArgumentParser(prog=f"python -m {__package__}", description=__doc__)
    parser.add_argument("table", nargs="?", choices=by_name, help="only this one")
    table = parser.parse_args().table
    for name in [table] if table else by_name:
        lines = []
        for cells in by_name[name]():
            lines.append(f"| {' | '.join(cells)} |")
            print(lines[-1], flush=True)
        lines.insert(1, "|---" * len(cells) + "|")
        (HERE / f"{name}.md").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
