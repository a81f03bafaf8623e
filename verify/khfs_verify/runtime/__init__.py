"""What all long work shares: errors, deadlines, threads, processes, signals and output files."""

import sys
from importlib import import_module


def preload(module: str) -> None:
    """Import a module on the solver thread. Call this before a late import on any other."""
    if module not in sys.modules:
        from khfs_verify.runtime.solver_thread import on_solver_thread  # slow for quick commands

        on_solver_thread(import_module)(module)
