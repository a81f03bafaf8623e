"""The text notation of ``spec/records.md``, and its spreadsheet form.

``reader`` is the entry point, and ``rules_file`` that for rules alone. It takes the ``lines`` of a
text or of a ``spreadsheet``, and sorts them into ``headers``, ``prose`` (the title and comments)
and ``statements``. A statement is cut into tokens (``words``) and matched against the grammar of
``phrases`` by ``matching``, while ``slots`` reads the players and cards in it. ``meanings`` makes
events of the phrases, and ``doubts`` warns of what may be misread. ``writer`` and ``sheet_writer``
go the other way.
"""
