"""What all long work shares: errors, deadlines, threads, processes, signals and output files."""
