import pytest

from khfs_ref import BadInput, Rules
from khfs_verify import check, query
from khfs_verify.formulas.elaborate import check_definitions, read_formula, table_of
from khfs_verify.games.house_rules import read_house
from support import example_game

NAMES = ("North", "East", "South", "West")
DEFINE = {
    "opening": "forall s in seats: silent(s)",
    "Silent(S)": "not once(asks(s))",
    "has(s, c)": "holds(s, c)",
    "sure(s, c)": "K(s, hidden(c))",
    "alone(s)": "forall t in seats: out(t) -> same(s, t)",
    "hides(s)": "out(s) and exists s in picture: hidden(s)",
    "twins(a, b)": "same(a, b)",
    "ignores(x)": "lapsed",
    "both(s, t)": "C({s, t}, lapsed)",
    "queen": "hidden(QS)",
    "east_is_out": "out(East)",
}


def read(text, define=DEFINE):
    return read_formula(text, table_of(Rules(define=define), 4, NAMES))


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("SILENT(east)", "not once(asks(1))"),
        ("opening", "forall s in seats: not once(asks(s))"),
        ("has(3, 3)", "holds(West, 3H)"),
        ("not has(0, Queen of Spades) and true", "not holds(0, QS) and true"),
        ("sure(spectator, KH)", "K(spectator, hidden(KH))"),
        ("both(2, 0)", "C({0, 2}, lapsed)"),
        ("twins(QS, QS) and twins(0, East)", "true and false"),
        ("ignores(spectator) or ignores(QS) or ignores(0)", "lapsed or lapsed or lapsed"),
        ("hides(1)", "out(1) and exists c in picture: hidden(c)"),
        ("exists East in seats: east_is_out", "exists s in seats: out(1)"),
        (
            "exists t in seats: alone(t)",
            "exists s in seats: forall t in seats: out(t) -> same(s, t)",
        ),
    ],
)
def test_a_use_means_its_body(text, meaning):
    assert read(text).formula is read(meaning, {}).formula


def test_the_order_of_definitions_does_not_matter():
    assert read("opening", dict(reversed(DEFINE.items()))).formula is read("opening").formula


def test_the_cards_of_used_definitions_break_the_symmetry():
    assert read("queen or has(0, JD)").named_cards == read("hidden(QS) or hidden(JD)").named_cards
    assert read("opening").named_cards == set()


def test_a_use_has_the_structure_of_its_body():
    written = read("alone(0)").written
    assert (written.operator, written.parts[0].operator) == ("forall", "implication")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("true and silent", r"column 10: the form is Silent\(S\)"),
        ("queen(0)", "the form is queen"),
        ("silnt(0)", "did you mean 'silent'"),
        ("silent(QS)", "column 8: there is no seat 'QS'"),
        ("silent(spectator)", "only in K, Kw and solved"),
        ("forall c in cards: silent(c)", "'c' is a card, where a seat belongs"),
        ("twins(0, QS)", r"definition 'twins\(a, b\)': column 1: this compares a seat with a card"),
        ("not " * 48 + "opening", "^column 193: a formula is nested at most 50 deep"),
    ],
)
def test_a_bad_use_is_refused(text, message):
    with pytest.raises(BadInput, match=message):
        read(text)


def test_a_body_does_not_see_the_variables_of_its_user():
    with pytest.raises(BadInput, match="definition 'gone': column 5: there is no seat 's'"):
        read("forall s in seats: gone", {"gone": "out(s)"})


def test_a_house_rule_may_use_a_definition_with_knowledge_only_of_the_past():
    define = {
        **DEFINE,
        "deep": "not sure(0, KH)",
        "won(s)": "solved(s)",
        "knew": "previously(deep)",
    }

    def house(text):
        return read_house(table_of(Rules(define=define, house={"h": text}), 4, NAMES))[0]

    assert not house("opening").has_knowledge
    assert house("knew or once(previously(won(0)))").has_knowledge
    for name in ("deep", "won(0)"):
        with pytest.raises(BadInput, match=r"column 9: .* knowledge, as the definition"):
            house(f"true or {name}")
    with pytest.raises(BadInput, match=r"column 6: .* as K does"):
        house("once(K(0, previously(won(1))))")


def chain(length, body):
    return {"d0": "lapsed"} | {f"d{n + 1}": body.format(f"d{n}") for n in range(length)}


@pytest.mark.parametrize(
    ("define", "message"),
    [
        ({"a": "not a"}, "definition 'a': column 5: there is no recursion, but a uses a"),
        ({"a": "b", "b": "x", "x": "a"}, "a uses b, which uses x, which uses a"),
        *(({word: "true"}, "word of the language") for word in ("Holds(s)", "K", "in", "can")),
        ({"a": "nonsense"}, "definition 'a': column 1: there is no operator or atom"),
        ({"a": "face_up(QS)"}, "there is no atom face_up; of a card c, write"),
        ({"a": "out(0"}, "definition 'a': column 6"),
        ({"a": "hidden(XX)"}, "definition 'a': column 8: there is no card"),
        ({"a": "out(6)"}, "there is no seat '6'"),
        ({"a": "b(0)", "b": "true"}, "definition 'a': column 1: the form is b"),
        ({"a(s)": "out(s) and hidden(s)"}, "column 19: 's' is a seat, where a card belongs"),
        ({"a(n)": "asked(n)"}, "where a number belongs"),
        ({"a": "not " * 2000 + "true"}, "definition 'a': column 205: .* 50 deep"),
        ({"a": "true and " * 2000 + "true"}, "definition 'a': .* 10,000 characters"),
        (chain(20, "{0} and {0}"), "definition 'd13': .* 20,000 parts"),
        (chain(60, "{0}"), "definition 'd51': .* 50 deep"),
        (chain(100, "true"), "at most 100 definitions, not 101"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_definition_is_refused_though_it_is_not_used(define, message):
    record = example_game(define=define).record()
    for use in (check, lambda record: query(record, "true")):
        with pytest.raises(BadInput, match=message):
            use(record)


def test_a_seat_of_a_larger_table_is_refused_only_where_it_is_used():
    define = {"fifth": "out(4)", "is_queen(c)": "same(c, QS)"}
    check_definitions(Rules(define=define), 4)
    with pytest.raises(BadInput, match="definition 'fifth': column 5: there is no seat '4'"):
        read("fifth", define)


def test_an_explanation_goes_through_a_definition():
    record = example_game(define=DEFINE | {"east_is_out": "out(1)"}).ask(0, "QS", "3H").record()
    finding = query(
        record, "count(t in seats: silent(t)) = 3 and not opening", why=True
    ).why.finding
    count, negation = finding.parts
    assert count.sentence.endswith("the count is 3, for t = 1, 2 and 3.")
    (body,) = negation.parts[0].parts
    assert body.sentence == "forall s in seats: silent(s) is false: it fails for s = 0."
    assert (body.parts[0].formula, body.parts[0].parts[0].formula) == (
        "silent(0)",
        "not once(asks(0))",
    )
