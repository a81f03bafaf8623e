"""Who knows what in one game: symbolic model checking of epistemic logic, with BDDs.

The logic is S5 for each seat, with synchronous perfect recall. Read in this order:

- :mod:`.history`: what is public in a game, and the worlds that share it.
- :mod:`.structure`: those worlds as a symbolic Kripke structure.
- :mod:`.semantics`: the set of worlds in which a formula is true.
- :mod:`.monotonicity`: formulas that change their value at most once.
- :mod:`.shares`: a formula in a viewer's record, which stands for many worlds.
- :mod:`.elimination`: knowledge as a formula about the cards, for house rules.
- :mod:`.query` and :mod:`.timeline`: the entry points.

These only explain an answer, and no truth value depends on them:

- :mod:`.witnesses`: worlds that show why something is not known.
- :mod:`.quickxplain`: the events that show why something is known.
- :mod:`.explain` and :mod:`.wording`: both, part by part and in words.

Each module argues why it is sound, but none is proved by machine. They are tested against
``selfcheck/brute_force.py``, which lists every world of a small deck.
"""
