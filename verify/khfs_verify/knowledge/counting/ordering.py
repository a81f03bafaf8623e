"""An order of the cards that keeps few notes half-read at any point."""

from collections.abc import Collection, Sequence


def tight_order(cards: Sequence[int], groups: Collection[frozenset[int]]) -> list[int]:
    """Keeps the cards of each group close together. The cost doubles with each group left open."""
    unread: dict[int, list[set[int]]] = {card: [] for card in cards}
    for group in map(set, groups):
        for card in group:
            unread[card].append(group)
    begun: set[int] = set()

    def cost(card: int) -> float:
        return sum(-1 / len(group) if id(group) in begun else 1 for group in unread[card])

    order: list[int] = []
    while unread:
        # Cards in no group come last, where they multiply nothing that is still open.
        order.append(min(unread, key=lambda card: (not unread[card], cost(card))))
        for group in unread.pop(order[-1]):
            group.remove(order[-1])
            begun.add(id(group))
    return order
