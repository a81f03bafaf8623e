"""Differential testing of which deals are legal, at the tables that the main job's proof omits.

The engine's ``deal_table`` is made as for that proof. The model is then evaluated on a seeded
sample of deals: legal ones, ones with other numbers of cards, and ones with a misplaced card.
"""

from random import Random

from khfs_ref import Rules
from khfs_ref.core.dealing import MAX_PLAYERS, MIN_PLAYERS
from khfs_ref.core.deck import KHFS
from khfs_ref.core.rules import OPTIONS
from khfs_verify.proofs.equivalence.deal_table import deal_table, random_layout, spread
from khfs_verify.proofs.equivalence.deals import compare_on, least_size_too_large, misplaced_layouts
from khfs_verify.proofs.scopes import describe_tables, tables_for
from khfs_verify.runtime.solver_thread import stop_if_cancelled

_SAMPLE = 6  # shapes of each sort, for each table and set of rules


def check_deals_at_other_tables(seed: int = 1) -> str:
    """Raises ``DealsDiffer`` at the first difference, and otherwise says what was compared."""
    random = Random(seed)
    tables = sorted(set(range(MIN_PLAYERS, MAX_PLAYERS + 1)).difference(tables_for(None, None)))
    compared = 0
    for seats in tables:
        for rules in _rules_of_dealing(seats, random):
            stop_if_cancelled()
            engine = deal_table(rules, seats, random)
            # Between them, the first and the last legal shapes treat the end seats both ways.
            shapes = engine.legal[:1] + engine.legal[-1:]
            near = [shape for shape in engine.uneven if spread(shape) == 2]
            even = [shape for shape in engine.level if spread(shape) == 0]
            for pile in (-2, -1):  # a round too many, all face up or all face down
                shapes += [shape for shape in even if shape[pile] == sum(shape[-2:]) >= seats][:1]
            for sort in (engine.legal, engine.level, near):
                shapes += random.sample(sort, min(_SAMPLE, len(sort)))
            layouts = [random_layout(rules.deck, shape, random) for shape in dict.fromkeys(shapes)]
            for layout in (*layouts, *misplaced_layouts(engine, random)):
                compare_on(rules, layout)
                compared += 1
    return f"{compared} deals, {describe_tables(tables)}, each value of leftovers, some hand sizes"


def _rules_of_dealing(seats: int, random: Random) -> list[Rules]:
    """Each value of ``leftovers``, and one again with a hand size, which may be too large."""
    size = random.randint(1, least_size_too_large(KHFS, seats))
    sized = Rules(leftovers="face_up" if seats % 2 else "face_down", hand_size=size)
    return [*(Rules(leftovers=leftovers) for leftovers in OPTIONS["leftovers"]), sized]
