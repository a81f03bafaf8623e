"""The games that are sent: random, thorough, twinned, or re-cast for another rule set."""
