"""The epistemic package."""
