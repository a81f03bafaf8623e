"""Players that see only their own view, and games between them.

``turn`` is what a bot is given, ``table`` plays one game, and ``guest`` seats a person in it. Our
own bots are in ``heuristics``, on top of ``deductions`` and ``information``.
``loading`` and ``isolation`` run a user's.
``simulation`` plays a ``series`` of games, ``statistics`` sums them up, and ``report`` shows that.
"""
