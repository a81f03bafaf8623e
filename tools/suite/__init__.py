"""What makes and measures the conformance suite. None of it ships in the wheel."""
