"""The web pages: the replay of a game, and the report of several conformance runs.

``replay_data`` works out all that a replay shows, from ``frames``, ``narration``, ``odds`` and
``timeline``, and ``page`` puts that into one file with the scripts of ``assets``, which only draw
it. ``report`` reads the results of conformance runs, and sets them side by side.
"""
