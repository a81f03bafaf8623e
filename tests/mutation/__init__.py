"""Mechanical mutation of the reference engine, on copies in memory, to measure the fixed cases."""
