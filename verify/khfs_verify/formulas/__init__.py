"""The formula language of ``spec/formulas.md``: its syntax and its parser."""
