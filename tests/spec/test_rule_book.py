"""Every example in the rule book is run, and what its comments say is checked."""

import re
from math import factorial, prod

import pytest

from khfs_ref import (
    Accuse,
    Ask,
    BadInput,
    Pass,
    load_rules,
    new_game,
    parse_cards,
    parse_record,
    replay,
    rule_book,
)
from khfs_ref.core.deck import DECKS
from khfs_ref.core.rules import OPTIONS, PRESETS, Rules
from khfs_ref.records.notation.writer import event_to_text
from khfs_ref.rulebook import SPEC, option_meanings
from khfs_verify import check, deduce
from khfs_verify.bridge import model_for
from khfs_verify.conformance.protocol.turns import TurnBuilder
from khfs_verify.conformance.scripts import EndTurn
from khfs_verify.model.runs import unknown_action, unknown_state
from support import FULL_HEADER
from tools import schemas

TEXT = (SPEC / "rules.md").read_text(encoding="utf-8")


def broken_rule(text):
    try:
        return check(parse_record(text)).rule
    except BadInput as error:
        return re.search(r"\(rule (\S+)\)", str(error))[1]


def check_comment(comment, text):
    record = parse_record(text)
    topic, said = comment.split(": ", maxsplit=1)
    if topic == "deals":
        hands = factorial(20) // factorial(20 // record.players) ** record.players
        assert said == f"{hands * prod(map(len, record.rules.deck.kinds)):,}"
        return
    if " places " in topic:
        _, seat, _, card = topic.split()
        counts = deduce(record, int(seat)).counts[card]
        places = [*map(str, range(record.players)), "centre"]
        assert [place for place, n in zip(places, counts, strict=True) if n] == said.split()
        return
    game = replay(record)
    if topic == "turn":
        ends = [EndTurn(int(seat)) for seat in re.findall(r"(\d) ends", said)]
        builder = TurnBuilder(new_game(game.solution, game.hands, game.rules))
        for event in game.events:
            if not isinstance(event, Pass):
                builder.add(event if isinstance(event, Ask) else Accuse(event.player, event.cards))
        builder.add(*ends)
        assert builder.steps[len(builder.steps) - len(ends) :] == ends
        assert said.endswith(f"it is with {builder.turn.seat}")
        return
    if topic == "now":
        for name, value in (pair.split("=") for pair in said.split()):
            assert str(getattr(game, name)).strip("(,)").lower() == value
        return
    seat = None if topic.startswith("spectator") else int(topic.split()[1])
    if topic.endswith("holds"):
        assert set(game.view(seat).hand) == set(parse_cards(said.replace("nothing", "")))
    elif topic.endswith("face up"):
        assert game.view(seat).face_up == parse_cards(said)
    elif topic.endswith("face down"):
        assert game.view(seat).face_down_count == int(said)
    elif topic.endswith("the hand"):
        assert game.view(seat).events[-1].hand == parse_cards(said)
    else:
        assert event_to_text(game.view(seat).events[-1], game.record_for(seat)) == said


@pytest.mark.parametrize("rule", rule_book().values(), ids=rule_book())
def test_the_example_runs_as_its_comments_say(rule):
    (example,) = rule.examples
    lines = example.splitlines(keepends=True)
    played = "" if "players:" in example else FULL_HEADER
    for number, line in enumerate(lines):
        code, _, comment = (part.strip() for part in line.partition("#"))
        if comment.startswith("refused"):
            is_header = re.match(r"(rules|players|solution|hand \d):", code)
            whole = played + "".join(lines[number:] if is_header else [line])
            assert broken_rule(whole) == (comment.removeprefix("refused").split() or [rule.id])[-1]
            if is_header:
                return
        elif comment:
            check_comment(comment, played)
        else:
            played += line
    assert broken_rule(played) is None


def test_every_rule_has_one_statement_and_a_source():
    assert len(rule_book()) == TEXT.count("\n### ")
    for rule in rule_book().values():
        assert rule.source in ("tradition", "ruling")
        assert rule.statement.endswith(".")
        assert ". " not in rule.statement
        assert rule.reason


def test_the_book_gives_the_example_deal_and_every_option_and_preset():
    assert FULL_HEADER in TEXT
    for option, (standard, *others) in OPTIONS.items():
        for value in others:
            meaning = option_meanings()[option, value]
            assert f"| `{option}` | `{standard}` | `{value}` | {meaning} |".lower() in TEXT
    for name, rules in PRESETS.items():
        (said,) = re.findall(rf"^\| `{name}` \|.*\|(.*)\|$", TEXT.split("| Preset |")[1], re.M)[:1]
        assert load_rules(",".join(re.findall("`(.*?)`", said)) or "standard") == rules
    for deck in DECKS.values():
        assert all(f"`{' '.join(kind)}`" in TEXT for kind in deck.kinds)


def test_the_schema_has_every_option():
    assert schemas.PATH.read_text("utf-8") == schemas.schema_text(), "run python -m tools.schemas"


def test_refusals_are_ranked_in_the_order_of_the_book():
    model = model_for(Rules(), 4)
    ranked = list(model.breaks(unknown_state(model.table, "s"), unknown_action(model.table, "a")))
    assert ranked == [rule for rule in rule_book() if rule in ranked]


def test_the_engine_cites_every_rule_and_no_other():
    of_play = {rule for rule in rule_book() if not rule.startswith(("NOTE", "TURN-6"))}
    source = "".join(path.read_text() for path in (SPEC.parent / "khfs_ref").rglob("*.py"))
    assert set(re.findall(r"\b[A-Z]{3,}-\d+\b", source)) - {"UTF-8", "UTF-16"} == of_play
