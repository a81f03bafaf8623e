"""Who knows what in a given game: the notes, the deals that fit them, and the reasons."""
