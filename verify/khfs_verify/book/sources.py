"""The Sphinx sources of a book, from the Jinja templates in ``pages``.

Users' text stays text. Every value that a template prints is escaped for Markdown, and none stands
at the start of a line. Wording, formulas and the names of claims are not printed at all: the
directives read them from the rules and claims that lie beside the pages.
"""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import PurePosixPath

from jinja2 import Environment, PackageLoader, StrictUndefined

from khfs_ref import Deck, Record, Rules, record_to_text, rule_book, sentence
from khfs_ref.core.dealing import leftover_count, usual_hand_sizes
from khfs_ref.core.deck import DECKS, KHFS
from khfs_ref.errors import listed, printable
from khfs_ref.records.card_names import COUNTS, full_name
from khfs_ref.records.notation.writer import event_to_text
from khfs_verify.book.folder import CACHE
from khfs_verify.book.in_force import RuleInForce, rules_in_force
from khfs_verify.book.playability import PROBLEMS, Playability
from khfs_verify.book.survey import Survey
from khfs_verify.book.trial import SEED
from khfs_verify.book.variant import Variant
from khfs_verify.book.verdicts import Limits
from khfs_verify.bots.statistics import Estimate
from khfs_verify.formulas.elaborate import table_of
from khfs_verify.games.house_rules import may_be_refused
from khfs_verify.games.names import example_question
from khfs_verify.proofs.run import TheoremResult
from khfs_verify.theorems import THEOREMS
from khfs_verify.theorems.plain_words import plain_words
from khfs_verify.viewer.narration import card_label

_MARKUP = re.compile(r"[^0-9A-Za-z .,%\x80-\U0010ffff-]")  # all other ASCII punctuation


def sources(variant: Variant, found: Survey, claims_text: str, limits: Limits) -> dict[str, str]:
    """Each file by its name."""
    playability, rules = found.playability, variant.rules
    has_deal = bool(playability.tables.seats)
    pages = ["how-to-play", "rules", "differences", "playable", "claims", "fair"]
    absent = {"claims": not claims_text, "fair": not found.fairness, "differences": not has_deal}
    pages = [page for page in pages if not absent.get(page)]
    games = dict(_games(playability, rules))
    values = {
        **vars(variant),
        **vars(found),
        "pages": pages,
        "tables": sorted(playability.tables.seats),
        "chapters": _chapters(variant, playability),
        "house_may_refuse": _what_the_house_may_refuse(rules, playability.tables.seats),
    }
    templates = _templates(rules)
    files = {
        f"{page}.md": templates.get_template(f"{page}.md").render(values)
        for page in ("index", *pages)
    }
    files |= {f"games/{name}.txt": record_to_text(game) for name, game in games.items()}
    files |= {
        "conf.py": _conf(variant, limits),
        "rules.json": _rules_file(rules, variant.title),
        "base.json": _rules_file(variant.base, variant.base_name),
    }
    return files | ({"claims.txt": claims_text} if claims_text else {})


def _conf(variant: Variant, limits: Limits) -> str:
    settings = {
        "html_title": html.escape(_one_line(variant.title)),  # the theme takes it for HTML
        "smartquotes": False,
        "khfs_rules": "rules.json",
        "khfs_players": variant.players,
        "khfs_timeout": limits.seconds,
        "khfs_memory": limits.megabytes,
        "khfs_cache": PurePosixPath(CACHE).name,
    }
    lines = "".join(f"{name} = {value!r}\n" for name, value in settings.items())
    return f'"""Written by khfs book."""\n\nfrom khfs_verify.sphinx.theme import *\n\n{lines}'


def _rules_file(rules: Rules, title: str) -> str:
    data = {"format": "khfs-rules", "version": 1, "title": title, "rules": rules.to_json()}
    return json.dumps(data, indent=2) + "\n"


def _games(playability: Playability, rules: Rules) -> Iterator[tuple[str, Record]]:
    """The counterexamples that the pages show, with their twins."""
    for result in (*playability.problems, playability.forced_guess, *playability.others):
        if result and (exhibit := result.counterexample):
            yield result.id, replace(exhibit.game, rules=rules)
            if exhibit.twin:
                yield f"{result.id}-twin", replace(exhibit.twin, rules=rules)


def _what_the_house_may_refuse(rules: Rules, tables: list[int]) -> set[str]:
    return {what for seats in tables for what in may_be_refused(table_of(rules, seats))}


def _chapters(
    variant: Variant, playability: Playability
) -> dict[str, list[tuple[RuleInForce, list[TheoremResult]]]]:
    """The rules in force by chapter, each with the theorems about it that are proved here."""
    of_this_game = [
        (THEOREMS[result.id].rules, result)
        for result in playability.holding
        if result.id in THEOREMS and not THEOREMS[result.id].without
    ]
    in_force = rules_in_force(variant.rules, playability.tables.seats).values()
    return {
        chapter: [(rule, [r for about, r in of_this_game if rule.id in about]) for rule in rules]
        for chapter, rules in groupby(in_force, lambda rule: rule_book()[rule.id].chapter)
    }


def _templates(rules: Rules) -> Environment:
    deck = rules.deck
    templates = Environment(
        loader=PackageLoader("khfs_verify.book", "pages"),
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        comment_start_string="{##",  # "{#" begins an attribute in MyST
    )
    cards = example_question(deck)
    templates.globals |= {
        "kinds": list(zip(deck.kind_names, deck.kinds, strict=True)),
        "hidden": COUNTS[len(deck.kinds) - 1],
        "is_pack": deck == KHFS,
        "sample_cards": [_on_the_card(deck, card) for card in cards],
        "sample_sentence": sentence(cards, deck) if deck.name in DECKS else None,
        "hand_sizes": lambda players: usual_hand_sizes(rules, players),
        "left_over": lambda players: leftover_count(rules, players),
        "words": plain_words(),
        "troubles": PROBLEMS,
        "seed": SEED,
    }
    templates.filters |= {
        "label": lambda card: _on_the_card(deck, card),
        "listed": lambda items, word="and": listed(map(str, items), word),
        "one_card_of": "one {} card".format,
        "in_notation": event_to_text,
        "figure": _figure,
        "interval": _interval,
    }
    return templates


def _on_the_card(deck: Deck, card: str) -> str:
    """A kind of Cluedo keeps its printed names, also where another kind has been replaced."""
    kind = next(each for each in deck.kinds if card in each)
    is_printed = any(kind in other.kinds for other in DECKS.values() if other != KHFS)
    return full_name(card) if is_printed else card_label(deck, card)


def _as_text(value: object) -> str:
    return _MARKUP.sub(r"\\\g<0>", _one_line(str(value)))


def _one_line(text: str) -> str:
    return printable(re.sub(r"[ \t\r\n]+", " ", text))


def _figure(estimate: Estimate | None, form: str = ".1%") -> str:
    return _number(estimate.value, form) if estimate else "–"


def _interval(estimate: Estimate | None, form: str = ".1%") -> str:
    """With one per cent sign at most, since a phone has little room."""
    if estimate is None:
        return ""
    return f"{_number(estimate.low, form).removesuffix('%')} to {_number(estimate.high, form)}"


def _number(value: float, form: str) -> str:
    """What rounds to zero has no sign."""
    written = f"{value:{form}}"
    return written if written.strip("+-0.%") else written.lstrip("+-")
