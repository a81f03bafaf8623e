"""Talking to the program under test, and judging its replies."""
