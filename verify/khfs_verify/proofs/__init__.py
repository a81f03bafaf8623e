"""The machinery that proves the theorems: induction, bounded search, and export."""
