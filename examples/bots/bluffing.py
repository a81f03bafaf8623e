"""Deducing bots that differ in whether they bluff, that is, name a card of their own."""

from khfs_ref import Ask, Fact
from khfs_verify import deducing_bot


def is_bluff(question, turn):
    return any(card in turn.view.hand for card in question.cards)


def never(turn):
    return deducing_bot(turn, questions=[q for q in turn.questions if not is_bluff(q, turn)])


def always(turn):
    return deducing_bot(turn, questions=[q for q in turn.questions if is_bluff(q, turn)])


def trusting(turn):
    """Never bluffs, and believes that nobody else does, until that cannot be true."""
    asked = [e for e in turn.view.events if isinstance(e, Ask) and e.player != turn.seat]
    beliefs = [Fact(question.player, None, False, question.cards) for question in asked]
    honest = [question for question in turn.questions if not is_bluff(question, turn)]
    return deducing_bot(turn, questions=honest, beliefs=beliefs)
