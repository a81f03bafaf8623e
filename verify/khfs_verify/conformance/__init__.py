"""Testing another implementation of the rules over the protocol."""
