"""Talking to the program under test, and judging each reply."""
