"""Theorems about where the cards are."""

from khfs_verify.solvers.terms import (
    Implication,
    all_of,
    and_,
    count,
    eq,
    iff,
    implies,
    ite,
    le,
    lt,
    not_,
    or_,
    same,
)
from khfs_verify.theorems.statement import About, Scene, theorem


@theorem(About.INVARIANT, "DEAL-1", fault="DEAL-1")
def the_centre_has_one_card_of_each_kind(s: Scene) -> Implication:
    """The centre always has one card of each kind."""
    solution = s.state.deal.solution
    return True, all_of(s.model.table.of_kind(card, kind) for kind, card in enumerate(solution))


@theorem(About.INVARIANT, "DECK-1 DECK-2 DEAL-1 DEAL-2 DEAL-6", fault="shown-card-copied")
def every_card_has_one_place(s: Scene) -> Implication:
    """Every card is in exactly one hand, in the centre or, with those options, face up or face
    down; and the centre has one of each kind."""
    deal = s.state.deal
    table = s.model.table
    centre = all_of(table.of_kind(card, kind) for kind, card in enumerate(deal.solution))
    face_up = implies(deal.face_up(s.card), s.option("leftovers=face_up"))
    face_down = implies(deal.face_down(s.card), s.option("leftovers=face_down"))
    return True, and_(centre, s.model.has_one_place(deal, s.card), face_up, face_down)


@theorem(About.ACTION, "DEAL-6", fault="DEAL-6")
def cards_never_move(s: Scene) -> Implication:
    """No action changes a hand, the centre or the cards that lie face up or face down."""
    old, new = s.state.deal, s.after.deal
    held = iff(old.holds(s.seat, s.card), new.holds(s.seat, s.card))
    face_up = iff(old.face_up(s.card), new.face_up(s.card))
    face_down = iff(old.face_down(s.card), new.face_down(s.card))
    return s.step.legal, and_(held, face_up, face_down, same(old.solution, new.solution))


@theorem(About.INVARIANT, "DEAL-3 DEAL-4", fault="DEAL-6", any_table=False)
def hands_stay_level(s: Scene) -> Implication:
    """Hands are always even, or within one card of each other if leftovers are dealt."""
    sizes = [s.model.hand_size(s.state.deal, seat) for seat in range(s.model.table.seats)]
    slack = ite(s.option("leftovers=dealt"), 1, 0)
    return True, all_of(le(one, other + slack) for one in sizes for other in sizes)


@theorem(
    About.INVARIANT,
    "DEAL-9",
    fault="DEAL-9",
    any_table=False,
    witness_shows=lambda s: or_(s.state.deal.face_up(s.card), s.state.deal.face_down(s.card)),
)
def hands_have_the_set_size(s: Scene) -> Implication:
    """With a hand size, every hand always has just that many cards."""
    model = s.model
    return model.size_is_set, model.table.every_seat(
        lambda i: eq(model.hand_size(s.state.deal, i), model.size_dealt)
    )


@theorem(
    About.INVARIANT,
    "DEAL-7",
    fault="DEAL-7",
    any_table=False,
    witness_shows=lambda s: s.state.deal.face_up(s.card),
)
def too_few_cards_lie_face_up_to_go_round(s: Scene) -> Implication:
    """With leftovers face up and no hand size, fewer cards lie face up than there are seats."""
    table = s.model.table
    face_up = count(map(s.state.deal.face_up, table.cards))
    return and_(s.option("leftovers=face_up"), not_(s.model.size_is_set)), lt(face_up, table.seats)


@theorem(
    About.INVARIANT,
    "DEAL-8",
    fault="DEAL-8",
    any_table=False,
    witness_shows=lambda s: s.state.deal.face_down(s.card),
)
def too_few_cards_lie_face_down_to_go_round(s: Scene) -> Implication:
    """With leftovers face down and no hand size, fewer cards lie face down than there are seats."""
    table = s.model.table
    face_down = count(map(s.state.deal.face_down, table.cards))
    applies = and_(s.option("leftovers=face_down"), not_(s.model.size_is_set))
    return applies, lt(face_down, table.seats)
