"""Model-based testing of other people's programs, with the reference engine as the oracle.

A program speaks ``spec/protocol.md``. It is sent games, and each reply is compared with the
engine's. A failure is a real counterexample; a pass is evidence, and no proof. Start at ``runner``.

==================  =========================================================================
``runner``          Runs the selected checks against one program, and fills in the report.
``selection``       Chooses cases by ID or rule, and says which rules a run has covered.
``known_failures``  The user's list of the causes and cases that are expected to fail.
``scripts``         A test input: a deal and a list of steps.
``cases``           The fixed scripts of ``spec/cases``, with their replies.
``protocol``        The program under test: its process, capabilities and hazards; the oracle.
``generation``      More scripts: random games, illegal deals, sweeps, and adapted cases.
``checks``          Every case by ID, and the tests that compare several runs.
``notepads``        The cases for a program that deduces where the cards lie.
``diagnosis``       From a failure to a short game, the rule at fault, and a likely cause.
``report``          What a run found. ``rendering`` writes that as text or JUnit XML.
``archive``         All the cases of a rule set, to be run without Python.
==================  =========================================================================

Testing a correct referee loads neither NumPy nor Z3. Only ``diagnosis.misreadings`` and parts of
``notepads`` need them, and those are imported on first use.
"""
