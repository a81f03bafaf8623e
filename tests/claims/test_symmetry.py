import pytest

from khfs_ref import Rules
from khfs_verify import Undecided
from khfs_verify.claims.encoding import SymbolicGame
from khfs_verify.claims.side_conditions import prove_cards_alike
from khfs_verify.claims.symmetry import check_interchangeable, unnamed, up_to_symmetry
from khfs_verify.formulas.elaborate import read_formula, table_of
from khfs_verify.formulas.syntax import At, subformulas
from khfs_verify.model.sight import Model
from khfs_verify.runtime.errors import CheckFailed
from khfs_verify.solvers.terms import and_, ne

TABLE = table_of(Rules(), 4)


def cards_left(text):
    reading = read_formula(text, TABLE)
    classes = unnamed(SymbolicGame(Rules(), 4).table, reading.named_cards)
    atoms = subformulas(up_to_symmetry(reading.formula, classes))
    return sorted({TABLE.rules.deck.cards[each.card] for each in atoms if isinstance(each, At)})


def test_one_card_stands_for_all_that_are_like_it():
    cards = TABLE.rules.deck.cards
    assert cards_left("exists c in cards: hidden(c)") == sorted([cards[0], cards[12]])
    assert cards_left("out(0) and not forall c in picture: hidden(c)") == [cards[0]]
    assert cards_left("exists c in picture: hidden(c) and not same(c, QS)") == sorted(
        [cards[0], "QS"]
    )
    pairs = "exists c in picture: exists d in picture: holds(0, c) and holds(1, d)"
    assert cards_left(pairs) == sorted(cards[:2])


@pytest.mark.parametrize(
    "text", ["forall c in picture: hidden(c)", "K(0, exists c in picture: hidden(c))"]
)
def test_what_is_no_choice_of_one_card_is_left_whole(text):
    assert len(cards_left(text)) == 12


@pytest.mark.parametrize("text", ["named(KS)", "guessed(KS)", "since(hidden(KS), hidden(QS))"])
def test_a_named_card_is_not_interchangeable(text):
    with pytest.raises(CheckFailed):
        check_interchangeable([list(range(12))], [read_formula(text, TABLE).formula])


def test_a_model_with_a_favourite_card_fails_the_lemma(monkeypatch):
    assert prove_cards_alike(SymbolicGame(Rules(), 4)).name == "cards-are-alike"
    legal = Model.legal
    monkeypatch.setattr(Model, "legal", lambda m, s, a: and_(legal(m, s, a), ne(a.card, 3)))
    with pytest.raises(Undecided, match="not all treated alike"):
        prove_cards_alike(SymbolicGame(Rules(), 4))
