"""The main job, ``khfs verify``, and the differential tests that it runs beside the proofs.

Each test compares a part of khfs that is not proved with an independent way to the same answer.
"""
