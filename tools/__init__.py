"""What makes and measures khfs. None of it ships in the wheel."""
