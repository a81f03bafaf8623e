"""The simulations behind the page on bots, and the tables that they gave."""
