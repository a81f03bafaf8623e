import pickle
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from khfs_ref import BadInput, Deck, Rules, parse_record
from khfs_ref.errors import InputWarning
from khfs_ref.rulebook import SPEC
from khfs_verify.formulas.elaborate import read_formula, table_of
from khfs_verify.formulas.syntax import At, Knows, subformulas

TABLE = parse_record('players: North, East, "South (guest)", West')


def read(text):
    return read_formula(text, TABLE).formula


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("not out(0) and out(1) or out(2)", "((not out(0)) and out(1)) or out(2)"),
        ("out(0) or out(1) and out(2) -> out(3)", "(out(0) or (out(1) and out(2))) -> out(3)"),
        ("out(0)->out(1)->out(2)", "not out(0) or (out(1) -> out(2))"),
        ("NOT k(north, Holds(EAST, Queen of Spades))", "not K(0, holds(1, QS))"),
        ('holds("South (guest)", q♠)', "holds(2, QS)"),
        ("exists c in seats: out(c)", "out(0) or out(1) or out(2) or out(3)"),
        (
            "true and forall k in seats: out(k) or true",
            "true and (forall s in seats: (out(s) or true))",
        ),
        ("forall c in pictures: C(hidden(c))", "forall x in picture: c(hidden(x))"),
        ("same(1, East) and same(QS, KS)", "true and false"),
        ("E({West, 0}, out(1))", "K(0, out(1)) and K(3, out(1))"),
        ("e(out(1))", "forall s in seats: K(s, out(1))"),
        ("C(out(1)) or D({2}, out(1))", 'C({0,1,"South (guest)",3}, out(1)) or K(2, out(1))'),
        ("KW(0, out(1))", "K(0, out(1)) or K(0, not out(1))"),
        ("So_Far(lapsed)", "not since(true, not lapsed)"),
        ("questions<5->3<=questions", "not asked(5) -> asked(3)"),
        ("count(s in seats: out(s)) >= 1", "exists s in seats: out(s)"),
        ("count(s in seats: out(s)) > 4 or 2 = 2", "false or true"),
    ],
)
def test_two_spellings_give_one_formula(text, same):
    assert read(text) == read(same)


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("", 1, "expected a formula"),
        ("hidden(QS) and", 15, "the formula ends"),
        ("hidden(QS) & true", 12, "found '&'"),
        ("K(0, true", 10, 'expected ")"'),
        ("K(0, hiden(QS))", 6, "did you mean 'hidden'"),
        ("hidden(QX)", 8, "did you mean 'QS'"),
        ("out(Nort)", 5, "did you mean 'North'"),
        ("out(4)", 5, "no seat"),
        ("Knows(0, hidden(QS))", 1, "The operators are not, and, or, forall, exists, K, Kw, E"),
        ("true and always(holds(0, QS))", 10, "The atoms are holds, hidden"),
        ("onse(lapsed)", 1, "did you mean 'once'"),
        ("E(North, true)", 3, "E({seat, ...}, formula)"),
        ("E({}, true)", 4, "expected a name"),
        ("since(lapsed)", 13, "since(formula, formula)"),
        ("shows(0, QS, 3H)", 1, "shows(seat) or shows(seat, card)"),
        ("count(c in cards: hidden(c))", 29, "expected <, <=, =, >=, >"),
        ("questions < 1234567890", 13, "a number"),
        ("C({spectator}, true)", 4, "only in K, Kw and solved"),
        ("holds(QS)", 1, "holds(seat, card)"),
        ("phase(done)", 7, "ask, show or over"),
        ("asked(-1)", 7, "number of questions"),
        ("forall s in seats: hidden(s)", 27, "is a seat"),
        ("forall s in hands: true", 13, "seats, cards, picture, number"),
        ('hidden("\\q")', 8, "bad escape"),
        ("(" * 51 + "true" + ")" * 51, 51, "at most 50 deep"),
        ("not " * 2000 + "true", 205, "at most 50 deep"),
        ("true -> " * 1000 + "true", 401, "at most 50 deep"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_is_pointed_at(text, column, cause):
    with pytest.raises(BadInput) as caught:
        read(text)
    assert str(caught.value).startswith(f"column {column}: ")
    assert cause in str(caught.value)


def test_a_formula_that_is_too_large_is_refused():
    with pytest.raises(BadInput, match="10,000 characters"):
        read("true and " * 2000 + "true")
    with pytest.raises(BadInput, match="20,000 parts"):
        read("forall c in cards: " * 10 + "true")


@pytest.mark.parametrize(
    "word", ["E", "D", "Kw", "count", "once", "since", "questions", "spectator", "{x}", "a<b"]
)
def test_a_player_or_a_card_may_be_called_like_a_word_of_the_language(word):
    rules = Rules(Deck.custom({"a": [f"{word}1", "a1"], "b": ["b0", word]}))
    table = table_of(rules, 2, ("Ann", word))
    assert read_formula(f"K({word}, holds({word}, {word}))", table).formula == Knows((1,), At(3, 1))


@pytest.mark.parametrize("word", ["E", "D", "count", "once", "questions", "spectator", "lapsed"])
def test_a_variable_may_be_called_like_a_word_of_the_language(word):
    assert read(f"exists {word} in seats: solved({word})") == read("exists s in seats: solved(s)")


def test_a_number_that_is_also_a_name_stays_a_seat_with_a_warning():
    table = table_of(Rules(), 4, ("1", "2", "3", "4"))
    with pytest.warns(InputWarning, match="name:1"):
        assert read_formula("holds(1, JC)", table).formula == At(0, 1)
    assert read_formula('holds("name:1", JC)', table).formula == At(0, 0)


def test_shared_parts_cost_nothing_and_survive_pickling():
    formula = read("E(" * 49 + "hidden(QS)" + ")" * 49)
    assert len(subformulas(formula)) == 49 * 5 + 1
    assert pickle.loads(pickle.dumps(formula)) is formula


def test_only_cards_that_are_named_break_the_symmetry():
    assert read_formula("forall c in cards: hidden(c) -> hidden(JD)", TABLE).named_cards == {1}


def test_every_example_of_the_spec_is_read():
    text = (SPEC / "formulas.md").read_text(encoding="utf-8")
    examples = re.search(r"```text\n(.*?)```", text, re.DOTALL)[1].splitlines()
    assert len(set(map(read, examples))) == len(examples) > 3


WORDS = 'K C ( ) , : " -> not and forall s in seats holds 0 QS true E { } count >= since once \x1b'


@given(st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join) | st.text())
def test_any_text_is_read_or_refused_in_printable_words(text):
    try:
        said = repr(read(text))
    except BadInput as error:
        said = str(error)
    assert said.replace("\n", "").isprintable()
