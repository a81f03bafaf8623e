"""Deciding users' claims about every game, by model checking.

A claim holds if no game reaches a moment at which it is false. So each question here becomes the
reachability of a goal in a transition system, which ``mc`` decides.

From the top down:

``verdicts``          ``prove_claim`` and ``find_game``: from text to a verdict
``compare``           whether two rule sets differ
``house_theorems``    our theorems under house rules
``deadlock``          whether house rules can bring play to a halt
``check``             the one search that those four call, and the methods that it runs
``cegar``             bounded search for a game, with symmetry breaking and refinement
``random_search``     random play, for games too long for that
``candidates``        candidate invariants for a proof about knowledge
``self_composition``  knowledge, by twin games. **Why a proof about knowledge is sound is here.**
``side_conditions``   the lemmas which that argument needs, proved for each table
``past_ltl``          a formula without knowledge, as a monitor
``encoding``          the model over finite variables
``instance``          rules at one table, and the engine's replay of a run
``claim_file``        reading a file of claims
"""
