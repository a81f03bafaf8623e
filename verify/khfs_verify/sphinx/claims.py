"""The directives that put a question to the provers, and fail if the answer is not as expected."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import msgspec
from docutils import nodes
from docutils.parsers.rst import directives

from khfs_ref import BadInput, Rules, record_from_json, rule_book
from khfs_ref.core.rules import OPTIONS
from khfs_ref.errors import listed, quote, suggestion
from khfs_ref.rulebook import option_meanings
from khfs_verify.book import verdicts
from khfs_verify.book.in_force import deck_in_words, hand_in_words, rules_in_force
from khfs_verify.book.verdicts import Differences, Parting, Verdict
from khfs_verify.claims.claim_file import NamedClaim, load_claims, rules_for, without_can
from khfs_verify.claims.findings import in_actions, joined
from khfs_verify.deduction.counting.model_counting import MAX_CARDS
from khfs_verify.proofs.run import Check
from khfs_verify.sphinx.directive import ABOUT_A_TABLE, GameDirective, OptionSpec
from khfs_verify.sphinx.games import deal_lines, game_nodes, play_lines
from khfs_verify.sphinx.markup import badge, formula_block, paragraph, text

_CHECKS: dict[Check, str] = {
    "replay": "replay (the reference engine has played the game)",
    "games": "games (it also came out so in seeded games of the reference engine)",
    "invariant": "invariant (Z3, a separate solver, accepts the proof)",
    "cvc5": "cvc5 (so does a second solver)",
}
_SHARED: OptionSpec = {
    **ABOUT_A_TABLE,
    "timeout": directives.positive_int,
    "section": directives.flag,
}


def _one_of(*choices: str) -> Callable[[str], str]:
    return lambda written: directives.choice(written, choices)


def _checks(checked: Sequence[Check]) -> nodes.Node:
    passed = "; ".join(_CHECKS[check] for check in checked) or "none"
    return paragraph(f"Checks passed: {passed}.", style="source")


class ClaimDirective(GameDirective):
    """A claim with its verdict, its checks and its game.

    The content is the formula, and the argument names it. Or else it is in a ``file`` of claims,
    under that name or with that ``number``.
    """

    optional_arguments = 1
    final_argument_whitespace = True
    has_content = True
    option_spec = {  # noqa: RUF012
        **_SHARED,
        "expect": _one_of("proved", "refuted", "possible", "impossible", "unknown"),
        "file": directives.unchanged_required,
        "number": directives.positive_int,
    }

    def show(self) -> list[nodes.Node]:
        rules = self.rules
        claim = self._claim(rules)
        formula, rules = claim.formula.strip(), rules_for(claim, rules)
        question = formula, claim.is_can, rules, self.players, self.limits
        verdict = msgspec.convert(self.cache.call(verdicts.claim, *question), Verdict)
        self._judge(claim, verdict)

        code = formula_block(f"can {formula}" if claim.is_can else formula, rules.define)
        sentence = _in_words(verdict)
        mark = badge("says nothing", "unknown") if verdict.vacuous else badge(verdict.status)
        body = [code, paragraph(mark, f" {sentence}", style="statement"), _checks(verdict.checked)]
        if game := verdict.game:
            timeline = [formula] if len(rules.deck.cards) <= MAX_CARDS else []
            body += game_nodes(self, replace(game, rules=rules), claim.name, timeline)
        anchor = f"claim-{nodes.make_id(claim.name)}".rstrip("-")
        box = self.titled(anchor, [text(claim.name)], body)
        self.note("claim", claim.name, box, sentence, formula)
        return [box]

    def _claim(self, rules: Rules) -> NamedClaim:
        name = self.arguments[0] if self.arguments else None
        if ("file" in self.options) == bool(self.content):
            raise BadInput("give a formula as the content, after a blank line, or else a :file:")
        if self.content:
            return without_can(NamedClaim(name or "A claim", " ".join(self.content), self.lineno))
        claims = load_claims(self.file(self.options["file"]), rules, self.players)
        for number, claim in enumerate(claims, 1):
            if claim.name == name or number == self.options.get("number"):
                return claim
        hint = suggestion(name, [claim.name for claim in claims])
        raise BadInput(f"{self.options['file']} has no claim of that name or :number:{hint}")

    def _judge(self, claim: NamedClaim, verdict: Verdict) -> None:
        expected = self.options.get("expect", "possible" if claim.is_can else "proved")
        if verdict.status != expected:
            game = verdict.game
            lines = [*deal_lines(game), *play_lines(game)] if game else []
            problem = f"the claim {quote(claim.name)} is {verdict.status}, not {expected}"
            self.fail("\n    ".join([f"{problem}. {_in_words(verdict)}", *lines]))


def _in_words(verdict: Verdict) -> str:
    tables = f"for {listed(map(str, verdict.players))} players"
    note = f" ({verdict.note[:1].upper()}{verdict.note[1:]}.)" if verdict.note else ""
    if verdict.vacuous:
        return f"It is proved {tables}, but only because its premise never arises."
    if verdict.status == "proved":
        return f"It is true at every moment of every game, {tables}.{note}"
    if verdict.status == "impossible":
        return f"It is so at no moment of any game, {tables}.{note}"
    if verdict.status == "unknown":
        return f"It is undecided, {tables}.{note}"
    what = "false" if verdict.status == "refuted" else "so"
    where = f"at the end of this game, of {in_actions(verdict.depth)}"
    least = f"No shorter game shows that, {tables}." if verdict.shortest else ""
    return f"It is {what} {where}. {least}{note}".replace("  ", " ")


class CompareDirective(GameDirective):
    """Every rule on which the rules part from a ``base``, each with its shortest game."""

    option_spec = {  # noqa: RUF012
        **_SHARED,
        "base": directives.unchanged_required,
        "expect": _one_of("different", "same", "unknown"),
    }

    def show(self) -> list[nodes.Node]:
        rules, base = self.rules, self.rules_at(self.options.get("base", "standard"))
        found = self.cache.call(verdicts.differences, rules, base, self.players, self.limits)
        expected = self.options.get("expect", "different")
        if found.status != expected:
            rules_apart = ", ".join(each.rule for each in found.partings)
            details = joined(rules_apart, *found.doubts)
            self.fail(f"the comparison comes out {found.status}, not {expected}. {details}".strip())
        shown = list(self._summary(found, rules, base))
        if found.has_other_deck:
            decks = (
                f"This game has {deck_in_words(rules.deck)}.",
                f"The base game has {deck_in_words(base.deck)}.",
            )
            remark = "What follows compares the two on the cards of this game."
            shown.append(
                self.titled(
                    "difference-deck", [text("The cards")], map(paragraph, (*decks, remark))
                )
            )
        return shown + [self._parting(each, rules, base) for each in found.partings]

    def _summary(self, found: Differences, rules: Rules, base: Rules) -> Iterator[nodes.Node]:
        if found.status == "same":
            words = " They have the same games, of any length, and everyone sees the same in them."
            yield paragraph(badge("the same", "proved"), words, style="statement")
        for doubt in found.doubts:
            words = f" There may be differences that are not listed: {doubt}."
            yield paragraph(badge("undecided", "unknown"), words, style="statement")
        for one, other, where in (
            (rules, base, "Only here"),
            (base, rules, "Only in the base game"),
        ):
            if changes := list(_changes(one, other)):
                yield paragraph(nodes.strong("", f"{where}:"), f" {'; '.join(changes)}.")
        telling = {each.house for each in found.partings}
        idle = [f"“{name}”" for name, _ in _own_house_rules(rules, base) if name not in telling]
        if idle and not found.doubts:
            yield paragraph(
                f"No game shows a difference that is due to {listed(idle, 'or')} alone."
            )
        if found.checked:
            yield _checks(found.checked)

    def _parting(self, parting: Parting, rules: Rules, base: Rules) -> nodes.Node:
        game = record_from_json(parting.game)
        is_ours = game.rules == rules
        in_force = rules_in_force(base, [game.players]) | rules_in_force(rules, [game.players])
        rule = in_force.get(parting.rule) or rule_book()[parting.rule]
        title = rule.title if parting.house is None else f"The house rule “{parting.house}”"
        words = dict((base if is_ours else rules).wording).get(parting.house or "")  # who refuses
        sides = zip(("Here", "In the base game"), parting.outcomes, strict=True)
        outcomes = [paragraph(nodes.strong("", where), f" {outcome}.") for where, outcome in sides]
        body = [
            *([paragraph(words, style="statement")] if words else []),
            nodes.bullet_list("", *(nodes.list_item("", each) for each in outcomes)),
            *game_nodes(self, replace(game, rules=rules) if is_ours else game, title),
        ]
        heading = nodes.literal("", parting.rule, classes=["rule-id"]), text(f" {title}")
        return self.titled(f"difference-{parting.rule.lower()}", heading, body)


def _changes(rules: Rules, other: Rules) -> Iterator[str]:
    """In words, each option that is not standard and each house rule, if the other lacks it."""
    for option in OPTIONS:
        value = getattr(rules, option)
        if value != getattr(other, option) and (option, value) in option_meanings():
            yield option_meanings()[option, value]
    if rules.hand_size not in (None, other.hand_size):
        yield f"every hand has {hand_in_words(rules)}"
    for name, _ in _own_house_rules(rules, other):
        yield f"the house rule “{name}”"


def _own_house_rules(rules: Rules, other: Rules) -> list[tuple[str, str]]:
    return [pair for pair in rules.house if pair[1] not in dict(other.house).values()]
