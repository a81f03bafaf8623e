"""The counting package."""
