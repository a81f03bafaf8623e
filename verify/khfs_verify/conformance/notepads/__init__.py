"""Testing a program that deduces (NOTE-1, NOTE-2) against exact model counting."""
