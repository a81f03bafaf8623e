"""Exact counts of the deals that fit a viewer's notes."""
