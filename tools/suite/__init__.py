"""The generator of the fixed cases, and the kill matrix's tables. Neither ships."""
