"""Nested and common knowledge, exact on the full deck, with binary decision diagrams."""
