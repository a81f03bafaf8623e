"""Self-contained web pages: a recorded game, and conformance runs side by side."""
