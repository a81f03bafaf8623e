"""Games written down: reading, writing and refereeing them."""
