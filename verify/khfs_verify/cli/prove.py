"""Prove our theorems, under any rules, or decide a claim of your own about every game."""

import argparse
import re
from collections.abc import Iterator
from dataclasses import replace

from khfs_ref import BadInput, Rules, record_to_text
from khfs_ref.core.dealing import face_down_count
from khfs_ref.errors import printable
from khfs_verify.claims.claim_file import check_formulas, load_claims, rules_for
from khfs_verify.claims.findings import in_actions, second_opinion
from khfs_verify.claims.house_theorems import (
    REFUTED_BY_ANY_BAN,
    instances_for,
    rechecked_findings,
    under_house_rules,
)
from khfs_verify.claims.instance import situation
from khfs_verify.claims.problem import DEFAULT_MEGABYTES, DEFAULT_SECONDS
from khfs_verify.claims.verdicts import (
    ClaimResult,
    Possibility,
    find_game,
    prove_claim,
)
from khfs_verify.cli.arguments import (
    add_jobs,
    add_json,
    add_memory,
    add_players,
    add_rules,
    rules_given,
    seconds,
    whole_number,
)
from khfs_verify.cli.rechecking import (
    NO_CVC5_FOR_A_GAME,
    add_rechecking,
    checks_line,
    folder_for_obligations,
    wants_obligations,
)
from khfs_verify.cli.terminal import (
    HOLDS,
    exit_status,
    print_json,
    print_lines,
    progress,
    seats_in_words,
    wrapped,
)
from khfs_verify.cli.theorem_report import folded_lines, scope_text, theorem_lines
from khfs_verify.games.position import replayed
from khfs_verify.proofs.equivalence.bisimulation import start_equivalence
from khfs_verify.proofs.run import TheoremResult, rechecked, start_proofs
from khfs_verify.runtime.files import OutputFolder
from khfs_verify.runtime.workers import Workers
from khfs_verify.theorems import THEOREMS

_Result = ClaimResult | Possibility

_STATUS_AS_CLAIM = {"possible": "proved", "impossible": "refuted"}
_LIMITS = ("timeout", "memory")
_FOR_CLAIMS = ("depth", "any", *_LIMITS)
_FOR_THEOREMS = ("theorem", "without", "list")
_ON_A_SMALLER_DECK = {
    "proved": "holds",
    "refuted": "fails",
    "possible": "can happen",
    "impossible": "cannot happen",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_rules(parser, default=None)
    add_players(parser)
    own = parser.add_argument_group("your own claims")
    either = own.add_mutually_exclusive_group().add_argument
    either("--claim", metavar="F", help="a formula that should hold at every moment of every game")
    either("--can", metavar="F", help="find a shortest game at whose end this formula holds")
    either("--claims", metavar="FILE", help='a file with "name: formula" on each line')
    add = own.add_argument
    add("--any", action="store_true", default=None, help="stop at the first game that is found")
    add("--depth", type=whole_number(0, 1000), metavar="N", help="report no longer game")
    add(
        "--timeout",
        type=seconds,
        metavar="SECONDS",
        help="for each claim, or theorem under house rules (default 60)",
    )
    add_memory(own, DEFAULT_MEGABYTES, None)
    add = parser.add_argument_group("our theorems").add_argument
    add("--list", action="store_true", default=None, help="list their IDs and sentences, and stop")
    add("--theorem", action="append", metavar="ID", help="only this one, with its games")
    add("--without", action="append", metavar="RULE", help="drop this rule from the model")
    add_rechecking(parser)
    add_jobs(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    rules = rules_given(arguments)
    is_claim = any(each is not None for each in (arguments.claim, arguments.can, arguments.claims))
    _refuse_unfitting_flags(arguments, is_claim, has_house_rules=bool(rules and rules.house))
    if arguments.list:
        return _list_theorems(arguments)
    folder = folder_for_obligations(arguments)
    if not is_claim:
        return _run_theorems(arguments, rules, folder)
    if arguments.claims is None:
        return _run_claim(arguments, rules or Rules(), folder)
    return _run_claims_file(arguments, rules or Rules(), folder)


def _refuse_unfitting_flags(
    arguments: argparse.Namespace, is_claim: bool, has_house_rules: bool
) -> None:
    for flag in _FOR_THEOREMS if is_claim else _FOR_CLAIMS:
        if flag in _LIMITS and has_house_rules:  # the theorems are then checked as claims are
            continue
        if getattr(arguments, flag) is not None:
            also = ", and for theorems under house rules" if flag in _LIMITS else ""
            raise BadInput(f"--{flag} is for {'our theorems' if is_claim else 'claims'} only{also}")
    if arguments.without and has_house_rules:
        raise BadInput("--without cannot be used with house rules")


def _list_theorems(arguments: argparse.Namespace) -> int:
    for flag in ("theorem", "without", "smtlib", "cvc5"):
        if getattr(arguments, flag) is not None:
            raise BadInput(f"--list proves nothing, so it cannot be used with --{flag}")
    if arguments.json:
        print_json({"theorems": [{"id": t.id, "claim": t.claim} for t in THEOREMS.values()]})
    else:
        print_lines(f"{each.id}\n{wrapped(each.claim, '    ')}" for each in THEOREMS.values())
    return HOLDS


def _run_theorems(
    arguments: argparse.Namespace, rules: Rules | None, folder: OutputFolder | None
) -> int:
    results = _prove_theorems(arguments, rules)
    scripts = {name: text for result in results for name, text in result.scripts.items()}
    if folder:
        folder.write(scripts)
    statuses = [result.status for result in results]
    proved = statuses.count("proved")
    has_bans = bool(rules and rules.house)
    if arguments.json:
        print_json({"ok": proved == len(results), "theorems": [r.to_json() for r in results]})
    else:
        print(scope_text(results, rules, arguments.without or ()))
        idle, banned = [], []
        for result in results:
            if arguments.theorem:
                print_lines(theorem_lines(result, in_full=True))
            elif result.vacuous:
                idle.append(result)
            elif has_bans and result.status == "refuted" and result.id in REFUTED_BY_ANY_BAN:
                banned.append(result)
            else:
                print_lines(theorem_lines(result))
        print_lines(folded_lines(idle, banned))
        also = f"; cvc5 was given {len(scripts)} obligations" if arguments.cvc5 else ""
        print(f"{proved} of {len(results)} proved{also}")
    return exit_status(statuses)


def _prove_theorems(arguments: argparse.Namespace, rules: Rules | None) -> list[TheoremResult]:
    """Prove them without the house rules, and then see which survive those."""
    only = arguments.theorem or ()
    without = arguments.without or ()
    players = arguments.players
    export = wants_obligations(arguments)
    plain = rules.without_house() if rules else None
    house_tables = instances_for(rules, players) if rules and rules.house else []
    with progress() as show, Workers(arguments.jobs, show) as workers:
        jobs = [start_proofs(workers, plain, players, only=only, without=without, export=export)]
        if not only and not without:
            jobs.append(start_equivalence(workers, plain, players, export))
        results = [result for job in jobs for result in job()]
        if house_tables:
            seconds_each = arguments.timeout or DEFAULT_SECONDS
            megabytes = arguments.memory or DEFAULT_MEGABYTES
            decided = under_house_rules(
                results, house_tables, seconds_each, show, megabytes=megabytes, export=export
            )
            results = list(decided)
            if arguments.cvc5:
                return rechecked_findings(workers, results, seconds_each)
        return rechecked(workers, results) if arguments.cvc5 else results


def _run_claim(arguments: argparse.Namespace, rules: Rules, folder: OutputFolder | None) -> int:
    is_can = arguments.can is not None
    result = _decide(arguments.can if is_can else arguments.claim, is_can, "", rules, arguments)
    if arguments.json:
        print_json(result.to_json())
    else:
        print_lines(_claim_lines(result, "", arguments))
    if folder:
        folder.write(result.scripts)
    return exit_status([_status(result)])


def _run_claims_file(
    arguments: argparse.Namespace, rules: Rules, folder: OutputFolder | None
) -> int:
    claims = load_claims(arguments.claims, rules, arguments.players)
    check_formulas(arguments.claims, claims, rules, arguments.players)
    results = []
    scripts = {}
    for number, claim in enumerate(claims, start=1):
        label = f"{printable(claim.name)}: "
        result = _decide(
            claim.formula.strip(), claim.is_can, label, rules_for(claim, rules), arguments
        )
        results.append(result)
        subfolder = "-".join([str(number), *re.findall("[A-Za-z0-9]+", claim.name[:60])])
        scripts.update({f"{subfolder}/{name}": text for name, text in result.scripts.items()})
        if not arguments.json:
            print_lines(_claim_lines(result, label, arguments))
    statuses = [_status(result) for result in results]
    if arguments.json:
        each = [{"name": c.name, **r.to_json()} for c, r in zip(claims, results, strict=True)]
        worst = next(status for status in ("refuted", "unknown", "proved") if status in statuses)
        print_json({"status": worst, "claims": each})
    if folder:
        folder.write(scripts)
    return exit_status(statuses)


def _decide(
    formula: str, is_can: bool, label: str, rules: Rules, arguments: argparse.Namespace
) -> _Result:
    """Prove that the formula always holds or, with ``is_can``, find a game in which it does."""
    decide = find_game if is_can else prove_claim
    seconds_each = arguments.timeout or DEFAULT_SECONDS
    with progress() as show:
        result: _Result = decide(
            formula,
            rules,
            arguments.players,
            depth=arguments.depth,
            seconds=seconds_each,
            progress=lambda status: show(label + status),
            export=wants_obligations(arguments),
            any_game=bool(arguments.any),
            megabytes=arguments.memory or DEFAULT_MEGABYTES,
        )
        if arguments.cvc5 and result.status in ("proved", "impossible"):
            show(f"{label}cvc5")
            return _with_cvc5_verdict(result, seconds_each)
    return result


def _with_cvc5_verdict(result: _Result, seconds: float) -> _Result:
    """A proof stands only if cvc5 does not object to it."""
    opinion = second_opinion(result.scripts, seconds)
    if opinion.objects:
        return replace(result, status="unknown", note=opinion.note)
    return replace(result, **opinion.added_to(result.checked, result.note))


def _status(result: _Result) -> str:
    return _STATUS_AS_CLAIM.get(result.status, result.status)


def _claim_lines(result: _Result, label: str, arguments: argparse.Namespace) -> Iterator[str]:
    """A result as text. Around a game all else is a comment, so the output is itself a record."""
    tables = seats_in_words(result.players)
    note = f" ({result.note})" if result.note else ""
    game = result.counterexample if isinstance(result, ClaimResult) else result.example
    if game:
        is_refutation = result.status == "refuted"
        what = "The claim is false" if is_refutation else "It is so"
        actions = in_actions(result.depth)
        yield f"# {label}{result.status}. {what} at the end of this game, of {actions};"
        if result.shortest:
            yield f"# no shorter one {'refutes it' if is_refutation else 'will do'}, for {tables}."
        else:
            yield f"# it is not proved shortest: {result.note}, for {tables}."
        yield checks_line(result.checked)
        if arguments.cvc5:
            yield NO_CVC5_FOR_A_GAME
        yield f"{record_to_text(game)}# Now {situation(replayed(game).game)}.\n"
    elif result.status == "proved":
        yield f"{label}proved for every moment of every game, for {tables}{note}"
        yield checks_line(result.checked)
    elif result.status == "impossible":
        yield f"{label}impossible: it is so at no moment of any game, for {tables}{note}"
        yield checks_line(result.checked)
    else:
        yield f"{label}UNKNOWN for {tables}: {result.note}"
        rules, smaller = result.smaller_deck or (Rules(), result)
        if smaller.status != "unknown":
            deck = f"a deck of just {len(rules.deck.cards)} cards"
            if face_down := face_down_count(rules, smaller.players[0]):
                deck += f", {face_down} of them face down"
            yield f"# Only a hint, which settles nothing: in another game, with {deck},"
            yield f"# it {_ON_A_SMALLER_DECK[smaller.status]}. --json has more."
