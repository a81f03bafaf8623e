"""The notes that a viewer takes in a given game, and the deals that fit them."""
