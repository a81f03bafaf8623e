"""The checks that a run is made of. ``catalogue`` lists them."""
