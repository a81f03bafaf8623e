"""The web pages: a game's replay, the report of several conformance runs, and the live page.

``replay_data`` works out all that a replay shows, from ``frames``, ``narration`` and ``odds``,
and ``page`` puts that into one file with the scripts of ``assets``, which only draw
it. ``report`` reads the results of conformance runs, and sets them side by side.
The live page is ``assets/live``, and gets its data from the package ``web``.
"""
