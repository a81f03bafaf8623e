"""The main job, ``khfs verify``, and the differential tests that it runs beside the proofs.

Start at ``main_job``. Each test compares a part of khfs that is not proved with an independent way
to the same answer, on ``samples``: ``lockstep`` and ``other_tables`` for the engine,
``small_decks``, ``gaps`` and ``other_minds`` (against ``brute_force``) and ``full_decks`` for
deduction and knowledge, and ``small_claims`` for the checker of claims.
"""
