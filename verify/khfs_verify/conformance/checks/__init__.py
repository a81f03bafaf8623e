"""What a run tests. Start at ``catalogue``."""
