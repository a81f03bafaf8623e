"""The text notation of ``spec/records.md``. Start at ``phrases``, which is the grammar of events.

``reader`` takes the ``lines`` of a text or a ``spreadsheet``, reads the ``headers``, and has each
other statement matched with the phrases (``matching``), whose blanks ``slots`` fills.
"""
