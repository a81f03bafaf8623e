"""Players that see only their own view, and games between them."""
