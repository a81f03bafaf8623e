"""A rule book for anyone's variant: from a rules file to a site.

``variant``      the rules, their title, their base game and their tables
``survey``       all that is worked out about a variant, on every core
``verdicts``     each question to a prover, with its answer as plain data
``cache``        those answers kept on disk, so that a change of wording proves nothing again
``playability``  what the theorems say of whether it can be played
``trial``        a simulation beside the base game
``fairness``     its figures, and what stands out in them
``in_force``     the rules that apply, in words with no options left in them
``examples``     for each rule, a short game that is legal under the variant
``sources``      the Sphinx sources, from the templates in ``pages``
``build``        the sources and the site, made aside and then put into a ``folder``

The directives of ``khfs_verify.sphinx`` ask ``verdicts`` the same questions, and find the answers
in the cache.
"""
