"""From a failure to its report: triage, delta debugging and fault localisation."""
