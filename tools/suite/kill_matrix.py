"""The text of ``docs/kill-matrix.md``."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from khfs_ref import rule_book
from khfs_verify.conformance.cases import fixed_cases
from tools.suite.mutation.equivalent import excused, groups
from tools.suite.mutation.mutants import SCOPE, mutants
from tools.suite.zoo.specimen import ROOT
from tools.suite.zoo.trials import Trial

PAGE = ROOT / "docs" / "kill-matrix.md"

_HEAD = """\
# How well the suite finds faults

`python -m tools.suite measure` writes this page. It takes about six minutes and needs Node.js.
"""
_ZOO = """\
## The zoo

Each member of the zoo is a small edit of a correct implementation: of one in Python that shares no
code with the engine, or of the JavaScript example. The rule that each breaks is model-labelled.
A fault counts as named if its rule is the first rule of the first failure of a default run.

The suite was tuned on the zoo, so these figures flatter it. The edits of the JavaScript example
were written after that tuning, and their first run is the better guide to faults that it has never
met: 48 of 50 were caught, 42 were named, and none of 15 correct ones raised an alarm. The same
model wrote them and the suite.

## The matrix

A row is a fault. Its last column lists the rules whose fixed cases kill it, so "TURN 1 3" stands
for TURN-1 and TURN-3. Where no fixed case does, it has the generated case that fails first. A rule
in bold is not the one that the fault breaks.
"""
_MUTATION = """\
## Mutation

Mutants are made from all the code of the reference engine that decides the reply to `new`, `act`
or `view`. Each has one change:

- another comparison, arithmetic or logical operator, or one of its operands alone;
- a condition made true or false, or a `not` removed;
- a number one higher or lower, or another string or truth value;
- an argument left out, an argument or an assigned value made `None`, or a statement removed;
- `all` for `any`, `min` for `max`, `asker` for `shower` and the reverse, or seat 0 for nobody.

The wording and the rule ID of a refusal are left alone, since the suite never compares them. A
mutant is killed if a fixed case fails, crashes or hangs on it. No generated case is run.
"""


def page(trials: Sequence[Trial], alarms: Mapping[str, bool], survivors: Collection[str]) -> str:
    parts = [_HEAD, _figures(trials, alarms, survivors), _ZOO, *_matrix(trials)]
    return "\n".join([*parts, *_correct(alarms), _MUTATION, *_mutation(survivors)])


def row(trial: Trial) -> str:
    named = trial.named if trial.named == trial.specimen.rule else f"**{trial.named or 'none'}**"
    killers = [rule.split("-") for rule in rule_book() if rule in trial.killers]
    chapters = dict.fromkeys(chapter for chapter, _ in killers)
    killed_by = ", ".join(
        " ".join([chapter, *(number for name, number in killers if name == chapter)])
        for chapter in chapters
    )
    if len(killers) > len(rule_book()) // 2:
        spared = [rule for rule in rule_book() if rule not in trial.killers and rule != "DEAL-5"]
        killed_by = f"all but {', '.join(spared)}" if spared else "all"
    killed_by = killed_by or (f"`{trial.first.case}`" if trial.first else "**nothing**")
    return f"| {trial.specimen.name} | {named} | {killed_by} |"


def _figures(
    trials: Sequence[Trial], alarms: Mapping[str, bool], survivors: Collection[str]
) -> str:
    total = sum(len(mutants(module)) for module in SCOPE)
    alike, outside = (
        sum(name in survivors for g in groups() if g.outside == outside for name in g.mutants)
        for outside in (False, True)
    )
    killed = total - len(survivors)
    named = sum(trial.named == trial.specimen.rule for trial in trials)
    counts = {
        "Fixed cases": f"{len(fixed_cases())}",
        "Wrong implementations caught": _share(sum(bool(t.first) for t in trials), len(trials)),
        "Caught by the fixed cases alone": _share(
            sum(bool(t.killers) for t in trials), len(trials)
        ),
        "Right rule named first": _share(named, len(trials)),
        "Correct implementations with an alarm": f"{sum(alarms.values())} of {len(alarms)}",
        "Mutants made": f"{total}",
        "Equivalent mutants": f"{alike}",
        "Mutants that differ only on requests that no case can hold": f"{outside}",
        "Other mutants killed by the fixed cases": _share(killed, total - alike - outside),
    }
    return _table("| Measure | Result |", (f"| {name} | {n} |" for name, n in counts.items()))


def _matrix(trials: Sequence[Trial]) -> Iterator[str]:
    order = list(rule_book())
    ranked = sorted(trials, key=lambda trial: order.index(trial.specimen.rule or ""))
    for rule, group in groupby(ranked, key=lambda trial: trial.specimen.rule or ""):
        yield f"### Faults against {rule}\n"
        yield _table("| Fault | Named | Killed by |", map(row, group))


def _correct(alarms: Mapping[str, bool]) -> Iterator[str]:
    yield "## Correct but unusual\n"
    rows = (f"| {name} | {'**alarm**' if alarm else 'passes'} |" for name, alarm in alarms.items())
    yield _table("| Implementation | Default run |", rows)


def _mutation(survivors: Collection[str]) -> Iterator[str]:
    module_of = {mutant.name: module for module in SCOPE for mutant in mutants(module)}
    made, left = Counter(module_of.values()), Counter(module_of[name] for name in survivors)
    rows = (f"| `{name}.py` | {made[name]} | {made[name] - left[name]} |" for name in SCOPE)
    yield _table("| File | Mutants | Killed |", rows)
    yield "`tools/suite/mutation/equivalent.toml` names each survivor. These are equivalent:\n"
    for outside in (False, True):
        if outside:
            yield "These differ from the engine only on requests that no case can hold:\n"
        rows = (f"| {len(g.mutants)} | {g.reason} |" for g in groups() if g.outside == outside)
        yield _table("| Mutants | Why they survive |", rows)
    if unexplained := sorted(set(survivors) - excused()):
        yield "These survive for no known reason:\n"
        yield "".join(f"- `{name}`\n" for name in unexplained)


def _table(head: str, rows: Iterable[str]) -> str:
    return "\n".join([head, "|---" * (head.count("|") - 1) + "|", *rows, ""])


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part * 1000 // whole / 10:g}%)"
