"""The directives for a rule of the rule book, and for the house rules of a variant."""

from collections.abc import Iterator
from dataclasses import replace

from docutils import nodes
from docutils.parsers.rst import directives

from khfs_ref import BadInput, Rule, Rules, record_from_json, rule_book
from khfs_ref.errors import quote, suggestion
from khfs_ref.rulebook import pieces, without_markup
from khfs_verify.book import verdicts
from khfs_verify.book.examples import Example, Examples, examples
from khfs_verify.book.in_force import rules_in_force
from khfs_verify.sphinx.directive import ABOUT_A_TABLE, GameDirective
from khfs_verify.sphinx.domain import anchor
from khfs_verify.sphinx.games import deal_lines, play_lines, record_link
from khfs_verify.sphinx.markup import badge, block, fold, formula_block, paragraph, text


class _WithExamples(GameDirective):
    def tables(self, rules: Rules) -> list[int]:
        return self.cache.call(verdicts.tables, rules, self.players, self.limits).seats

    def examples(self, rules: Rules) -> Examples:
        tables = self.tables(rules)
        return self.cache.call(examples, rules, tables[0]) if tables else Examples()

    def example_nodes(self, example: Example | None, rules: Rules) -> list[nodes.Node]:
        if example is None:
            return []
        game = replace(record_from_json(example.game), rules=rules)
        lines = [*play_lines(game), *(f"# {remark}" for remark in example.remarks)]
        link = record_link(self, game, "With its deal", "under-example")
        return [block(lines, "record"), link] if lines else [block(deal_lines(game), "record")]


class RuleDirective(_WithExamples):
    """The rule with this ID, and then the content.

    Under given rules it reads as it does there, and has an example that is legal there. Otherwise
    it is as the specification has it.
    """

    required_arguments = 1
    has_content = True
    option_spec = {**ABOUT_A_TABLE, "section": directives.flag}  # noqa: RUF012

    def show(self) -> list[nodes.Node]:
        name = self.arguments[0].upper()
        if name not in rule_book():
            raise BadInput(f"there is no rule {quote(name)}{suggestion(name, rule_book())}")
        rule = rule_book()[name]
        if "rules" in self.options or self.config.khfs_rules:
            title, statement, body = self._in_force(name)
            reason = ""
        else:
            title, statement = rule.title, without_markup(rule.statement)
            body, reason = list(self._as_specified(rule)), without_markup(rule.reason)
        heading = nodes.literal("", name, classes=["rule-id"]), text(f" {title}")
        box = self.titled(anchor("rule", name), heading, [*body, *self.parse_content_to_nodes()])
        self.note("rule", name, box, statement, reason)
        return [box]

    def _in_force(self, name: str) -> tuple[str, str, list[nodes.Node]]:
        rules = self.rules
        rule = rules_in_force(rules, self.tables(rules)).get(name)
        if rule is None:
            raise BadInput(f"the rule {name} is not in force under these rules")
        example = self.example_nodes(self.examples(rules).of_rules.get(name), rules)
        return rule.title, rule.statement, [paragraph(rule.statement, style="statement"), *example]

    def _as_specified(self, rule: Rule) -> Iterator[nodes.Node]:
        yield paragraph(*_inline(rule.statement), style="statement")
        yield paragraph(badge(rule.source), " ", *_inline(rule.reason), style="source")
        for example in rule.examples:
            yield block(example.splitlines(), "record")


def _inline(words: str) -> Iterator[nodes.Node]:
    """Words of the specification. Its links lead to pages that another site does not have."""
    styles = {"code": nodes.literal, "emphasis": nodes.emphasis}
    for style, piece in pieces(words):
        yield styles[style]("", piece) if style in styles else nodes.Text(piece)


class HouseDirective(_WithExamples):
    """Each house rule in its author's wording, with its formula one click away."""

    option_spec = {**ABOUT_A_TABLE, "examples": directives.flag}  # noqa: RUF012

    def show(self) -> list[nodes.Node]:
        rules = self.rules
        if not rules.house:
            raise BadInput("these rules have no house rule")
        self.tables(rules)  # which reads the formulas
        shown: list[nodes.Node] = []
        for number, (name, formula) in enumerate(rules.house, 1):
            words = dict(rules.wording).get(name)
            code = formula_block(formula, rules.define)
            body = (
                [paragraph(words, style="statement"), *fold("Formula", [code])] if words else [code]
            )
            if "examples" in self.options:
                body += self.example_nodes(self.examples(rules).of_house.get(name), rules)
            box = self.titled(f"house-rule-{number}", [text(name)], body)
            self.note("house rule", name, box, words or "")
            shown.append(box)
        return shown
