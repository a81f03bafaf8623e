"""A declarative model of the game, written from the rule book. It imports nothing of the engine.

It is a symbolic transition system. ``table`` has the seats and cards, ``play`` the states, guards
and transitions, and ``sight`` what each viewer observes. ``notepad`` has what a viewer can conclude
from that, ``runs`` the symbolic states and their unrolling, and ``faults`` the model's mutants.
"""
