"""Speed and memory, each beside its target or a baseline. Run with ``make bench``."""
