"""The main job, and the independent ways to the same answer that it compares."""
