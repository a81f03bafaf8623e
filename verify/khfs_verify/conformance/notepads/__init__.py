"""Testing a program's notepad against the exact one (NOTE-1, NOTE-2). Start at ``testing``."""
