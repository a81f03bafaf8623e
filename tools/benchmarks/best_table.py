"""The simulations behind the page on bots. Run with ``python -m benchmarks.best_table``."""

from khfs_ref import Rules
from khfs_verify import Estimate, simulate
from tools.benchmarks.baseline import ROOT

GAMES = 4_000
RESULTS = ROOT / "tools" / "benchmarks" / "best_table.md"


def _percent(share: Estimate) -> str:
    return f"{100 * share.value:.1f} ± {50 * (share.high - share.low):.1f}"


def row(players: int) -> str:
    rules = Rules(leftovers="dealt" if 20 % players else "none")
    found = simulate(GAMES, players, rules, jobs=None)
    length = found.questions
    cells = [
        f"{length.value:.1f} ± {length.high - length.value:.1f}",
        f"{length.value / players:.1f}",
        ", ".join(f"{100 * share.value:.1f}" for share in found.wins),
        f"{_percent(found.wins[0])} ({100 / players:.1f})",
    ]
    return f"| {players} | {' | '.join(cells)} |"


def main() -> None:
    lines = [
        "| Seats | Questions | Questions each | Wins by seat, % | Seat 0, % (a fair share) |",
        "|---|---|---|---|---|",
    ]
    for players in range(2, 7):
        lines.append(row(players))
        print(lines[-1], flush=True)
    RESULTS.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
