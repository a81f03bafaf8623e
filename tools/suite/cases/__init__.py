"""The generator of ``spec/cases``: sketches say what a case is about, and Z3 finds the game."""
