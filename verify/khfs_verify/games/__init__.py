"""Real games of the engine, as the rest of the toolkit needs them.

:mod:`.position` is a game under its house rules, and :mod:`.house_rules` reads and checks those
rules; :mod:`.house_knowledge` does so for those on knowledge, from the :mod:`.public_record`.
:mod:`.generate` plays random games, and :mod:`.shrink` makes a game shorter.
:mod:`.names` names seats and cards in prose.
"""
