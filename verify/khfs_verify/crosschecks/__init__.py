"""Independent ways to the same answer, compared on seeded games."""
