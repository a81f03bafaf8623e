"""Deciding users' claims about every game, by model checking.

A claim holds if no game reaches a moment at which it is false. So each question here becomes the
reachability of a goal in a transition system, which ``mc`` decides.

The questions, each of which poses a ``problem`` for ``check``:

``verdicts``          ``prove_claim`` and ``find_game``, by way of ``formula_problem``
``compare``           whether two rule sets differ, by a ``miter``
``house_theorems``    our theorems under house rules, and ``deadlock``

The methods that ``check`` runs:

``random_search``     games by ``guided_play`` and ``branch_distance``, for a ``judge``
``cegar``             bounded search for a shortest game, and ``bounded_proof``, its certificate
``induction``         invariants from ``candidates``, or from IC3

The systems:

``self_composition``  knowledge, by twins. **Why a proof about knowledge is sound is here.**
``shadows``           the worlds that show something to stay unknown
``counted_doubts``    one twin for a count of what is not known
``symmetry``          interchangeable cards
``side_conditions``   the lemmas which twins and symmetry need, proved for each table
``past_ltl``          a formula without knowledge, as a monitor
``encoding``          the model over finite variables
``instance``          rules at one table, and the engine's replay of a run

Around them, ``cosimulation`` tests a system against the engine, ``findings`` says what a verdict
has passed, and ``claim_file`` reads a file of claims.
"""
