"""What one viewer can deduce about the deal: exact counts, reasons, advice, and legality.

From a record to a notepad's count, as ``notepad.deduce`` does it:

1. ``evidence`` passes each event that the viewer saw through ``model/notepad.py``. The theorems
   prove that a deal fits those notes exactly if the viewer could have seen these events on it.
   ``house_evidence`` adds what follows from the house rules having been kept.
2. ``constraints`` reads each note as a cardinality constraint, a ``Quota``, over the Boolean
   variables "this card lies in this place", and a gap as clauses over several seats. A deal is a
   model of these and of the hand sizes.
3. ``propagation`` runs unit propagation. It leaves a ``residual`` problem with the same models.
4. ``counting`` counts those models exactly, in integers, for each card and place and for each
   solution. Its docstring says how, and why each deal is counted once.

Step 1 is proved for the events of the game. The rest is argued in each module and tested: against
every deal of small decks played on the engine (``selfcheck/small_decks.py``), and against Z3 and a
BDD on the real decks (``selfcheck/full_decks.py``).

Beside the count:

- ``legality``: whether a record is legal, which for a partial one is a satisfiability question.
- ``unsat_cores``: minimal sets of events that force a cell, or that cannot all be true.
- ``explain``, ``derivation`` and ``wording``: those events retold in steps that cite each other.
- ``advice``, with ``answers`` and ``house_questions``: questions by expected information gain.
- ``review``: when each seat could have known the solution.
"""
