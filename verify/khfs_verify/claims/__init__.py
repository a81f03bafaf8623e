"""A rules designer's own questions: claims about every game, and comparing two rule sets."""
