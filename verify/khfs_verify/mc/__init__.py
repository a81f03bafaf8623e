"""The mc package."""
