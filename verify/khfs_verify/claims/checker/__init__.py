"""A model checker for finite transition systems. It knows nothing of the game."""
