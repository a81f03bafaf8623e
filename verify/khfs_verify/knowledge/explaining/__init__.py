"""Why a notepad says what it does, in a player's words."""
