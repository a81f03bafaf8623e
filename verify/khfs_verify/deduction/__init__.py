"""A notepad for people: its odds, reasons and advice, and the review of a game."""
