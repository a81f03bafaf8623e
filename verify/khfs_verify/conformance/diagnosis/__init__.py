"""From a wrong reply to the shortest game that shows it, and the rule to blame."""
