"""The deduction package."""
