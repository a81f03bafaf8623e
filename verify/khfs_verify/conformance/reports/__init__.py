"""What a run found, and the cases themselves, written out for others."""
