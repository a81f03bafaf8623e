"""The language of ``spec/formulas.md``: epistemic logic with past-time LTL, about one game.

From text to a formula, and back:

- :mod:`.parser` gives a parse tree.
- :mod:`.definitions` checks the atoms that users define, and finds what arguments they take.
- :mod:`.elaborate` resolves its names and expands its quantifiers and definitions, for one table.
- :mod:`.syntax` is the result: hash-consed formulas, with constructors that fold constants.
- :mod:`.printer` gives a part of a formula as text again.

Its meaning:

- :mod:`.moments` cuts a game into the moments at which formulas are true or false.
- :mod:`.monitor` evaluates the atoms and the past-time operators, moment by moment. It leaves
  knowledge to :mod:`khfs_verify.epistemic`.
- :mod:`.to_bdd` turns the Boolean part of what is left into a BDD.
- :mod:`.truth_tables` evaluates it in many cases at once.
"""
