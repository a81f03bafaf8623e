"""Test generation: the scripts that are not stored as they are in ``spec/cases``."""
