"""A declarative model of the game, written from the rule book. It imports nothing of the engine."""
