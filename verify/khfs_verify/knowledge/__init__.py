"""Who knows what in a given game. Each line imports only from those below it.

``notepads``, ``review``, ``nested/``
    What a user asks for: a notepad, a look back over a game, a formula's truth.
``checking``, ``explaining/``
    The verdict on a record; the reasons for a cell or a contradiction.
``counting/``, ``deal_solver``
    How many deals fit the notes; whether one does, and which notes are to blame.
``evidence``, ``diagrams``
    From a transcript to one viewer's notes; decision diagrams within a budget.
``house_notes``
    The notes that follow from the house rules having been kept.
"""
