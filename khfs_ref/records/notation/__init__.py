"""The text notation of ``spec/records.md``."""
