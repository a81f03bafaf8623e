"""What each seat knows in a given game."""
