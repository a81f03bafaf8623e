"""Games written down: reading, writing and refereeing them.

``files`` opens a ``record``, from JSON (``record_json``) or from the text ``notation``. The
``referee`` replays it on the engine into a transcript, and ``excerpts`` cuts that to one view.
"""
