"""The live page: a notepad for a real table (``khfs table``), or a game against bots.

The page only shows and asks. It is sent buttons, each with one of the ``commands``, and sends back
the command of the one that is tapped. From the outside in:

- ``server`` checks each request, and hands it to a ``desk``: that of ``notes``, or of a ``game``.
- ``forms`` turn taps into events, one choice at a time. Those for notes are in ``note_forms``, and
  ``setup`` has the choices that come before play.
- ``editing`` puts events into the text of the file, and leaves the rest of it as it is.
- ``entries`` cuts a record into what a player enters at a time, and words each.
- ``analysis`` is what is worked out from a record at once. ``advice``, ``rivals`` and
  ``corrections`` take longer, and the page asks for them afterwards.

The page is ``viewer/assets/live``, and draws its panels with the replay's scripts.
"""
