"""What a page says of the record as a whole: the rules in force, and why it stops early."""

from typing import Any

from khfs_ref import Record, rule_book
from khfs_ref.core.deck import DECKS, KHFS
from khfs_ref.errors import listed, printable
from khfs_ref.records.notation.writer import event_to_text
from khfs_ref.rulebook import option_meanings
from khfs_verify.knowledge.checking import Verdict
from khfs_verify.viewer.names import PageNames

_LONGEST_EVENT = 300  # characters; an illegal event may be of any length


def subtitle(record: Record, verdict: Verdict) -> str:
    rules, deck = record.rules, record.rules.deck
    parts = [
        words for (name, value), words in option_meanings().items() if getattr(rules, name) == value
    ]
    parts += [f"house rule “{printable(name)}”" for name, _ in rules.house]
    if deck != KHFS:
        which = f"the {deck.name.title()} deck" if deck.name in DECKS else "a deck of their own"
        kinds = listed([printable(kind) for kind in deck.kind_names])
        parts.insert(0, f"{which} ({len(deck.cards)} cards: {kinds})")
    ending = [] if verdict.ok else ["stops at a fault in the record"]
    return " · ".join([f"{record.players} players", *(parts or ["standard rules"]), *ending])


def fault_notice(
    record: Record, verdict: Verdict, names: PageNames, *, is_secret: bool
) -> dict[str, Any] | None:
    """The event at fault, the earlier ones that it conflicts with, and the rule."""
    if verdict.rule is None or verdict.event is None:
        return None
    if is_secret:  # the event, and even the rule, may tell of another seat's hand
        lead = "The replay stops here: what comes next in the record breaks a rule."
        return {"lead": lead, "events": [], "rule": None}
    rule = rule_book()[verdict.rule]
    lead = f"The replay stops here. {record.place_of(verdict.event).capitalize()} breaks {rule.id}"
    lead += f": {printable(verdict.reason or '')}."
    if verdict.conflicts:
        lead += " These events cannot all be true, given the hand sizes and any hand given:"
    events = [
        {
            "place": record.place_of(index).capitalize(),
            "text": names.isolated(
                printable(event_to_text(record.events[index], record)[:_LONGEST_EVENT])
            ),
            "isAtFault": index == verdict.event,
        }
        for index in (*verdict.conflicts, verdict.event)
    ]
    statement = f"{rule.id} {rule.title}. {rule.statement.replace('`', '')}"
    return {"lead": names.isolated(lead), "events": events, "rule": statement}
