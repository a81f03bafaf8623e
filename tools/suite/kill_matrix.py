"""The tables of ``docs/kill-matrix.md``, which the site makes from the measurements."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from khfs_ref import rule_book
from khfs_verify.conformance.cases import fixed_cases
from tests.fakes import WRONG
from tests.mutation.measuring import Kill, Measurements, explained_survivors
from tools.site.markup import folded

Cells = Iterable[object]


def tables() -> str:
    found = Measurements.recorded()
    return "\n".join([_summary(found), *_faults(found), _correct(found), _mutants(found)])


def _summary(found: Measurements) -> str:
    kills = found.faults.values()
    made = len(found.mutants)
    equivalent, outside = (
        sum(found.surviving(*e.mutants) for e in explained_survivors() if e.outside == is_outside)
        for is_outside in (False, True)
    )
    alarms = sum(map(bool, found.alarms.values()))
    figures = {
        "Fixed cases": len(fixed_cases()),
        "Wrong implementations caught": _share(sum(bool(k["case"]) for k in kills), len(kills)),
        "Caught by the fixed cases alone": _share(sum(map(_by_a_fixed_case, kills)), len(kills)),
        "Right rule named first": _share(found.named, len(kills)),
        "Correct implementations with an alarm": f"{alarms} of {len(found.alarms)}",
        "Mutants made": made,
        "Equivalent mutants": equivalent,
        "Mutants that differ only where no fixed case can show it": outside,
        "Other mutants killed by the fixed cases": _share(
            made - len(found.survivors), made - equivalent - outside
        ),
    }
    return _table(("Measure", "Result"), figures.items())


def _by_a_fixed_case(kill: Kill) -> bool:
    return str(kill["case"]).partition(".")[0].upper() in rule_book()


def _faults(found: Measurements) -> Iterator[str]:
    order = list(rule_book())
    names = sorted(found.faults, key=lambda name: order.index(WRONG[name]))
    for chapter, group in groupby(names, key=lambda name: WRONG[name].partition("-")[0]):
        rows = [_row(name, found.faults[name]) for name in group]
        table = _table(("Fault", "Breaks", "Named", "Killed by"), rows)
        yield folded(f"{len(rows)} faults against the {chapter} rules", table)


def _row(name: str, kill: Kill) -> Cells:
    named = kill["named"] if kill["named"] == WRONG[name] else f"**{kill['named'] or 'none'}**"
    killers = [rule.split("-") for rule in kill["killers"].split()]
    killed_by = ", ".join(
        " ".join([chapter, *(number for _, number in rules)])
        for chapter, rules in groupby(killers, key=lambda rule: rule[0])
    )
    generated = f"`{kill['case']}`" if kill["case"] else "**nothing**"
    return name, WRONG[name], named, killed_by or generated


def _correct(found: Measurements) -> str:
    rows = [(name, f"**fails** `{c}`" if c else "passes") for name, c in found.alarms.items()]
    return folded(f"{len(rows)} correct implementations", _table(("Variant", "Default run"), rows))


def _mutants(found: Measurements) -> str:
    made, left = (
        Counter(name.partition(":")[0].partition(".")[0] for name in names)
        for names in (found.mutants, found.survivors)
    )
    files = [(f"`{module}.py`", count, count - left[module]) for module, count in made.items()]
    reasons = [
        (found.surviving(*group.mutants), "no" if group.outside else "yes", group.reason)
        for group in explained_survivors()
    ]
    return folded(
        f"{made.total()} mutants, and why {left.total()} survive",
        _table(("File", "Mutants", "Killed"), files)
        + "\n"
        + _table(("Survivors", "Equivalent", "Why"), reasons),
    )


def _table(head: tuple[str, ...], rows: Iterable[Cells]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part * 1000 // whole / 10:g}%)"
