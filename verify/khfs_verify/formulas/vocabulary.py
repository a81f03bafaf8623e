"""The words of the language, and what each takes."""

from khfs_ref.errors import listed, quote, suggestion

# The sorts of each atom's arguments, for each of its forms.
ATOMS: dict[str, list[tuple[str, ...]]] = {
    "holds": [("seat", "card")],
    **{name: [("card",)] for name in ("hidden", "named", "guessed")},
    **{
        name: [("seat",)]
        for name in ("out", "winner", "to_act", "asker", "asks", "accuses", "passes")
    },
    "shows": [("seat",), ("seat", "card")],
    "solved": [("seat or spectator",)],
    "phase": [("phase",)],
    "asked": [("number",)],
    "same": [("seat or card", "seat or card")],
    **{name: [()] for name in ("lapsed", "true", "false")},
}
# What those operators take that have brackets.
_OPERANDS: dict[str, list[tuple[str, ...]]] = {
    **{name: [("seat", "formula")] for name in ("K", "Kw")},
    **{name: [("formula",), ("{seat, ...}", "formula")] for name in "EDC"},
    **{name: [("formula",)] for name in ("previously", "once", "so_far")},
    "since": [("formula", "formula")],
    "count": [("c in cards: formula",)],
}
OPERATORS = ("not", "and", "or", "forall", "exists", *_OPERANDS, "questions")


def unknown_word(word: str) -> str:
    hint = suggestion(word, [*ATOMS, *OPERATORS]) if len(word) > 1 else ""
    return (
        f"there is no operator or atom {quote(word)}{hint or '.'} "
        f"The operators are {listed(OPERATORS)}. The atoms are {listed(ATOMS)}."
    )


def forms_of(word: str) -> str:
    """How to write the operator or atom that is ``word`` in lower case; empty if none is."""
    return " or ".join(
        f"{name}({', '.join(sorts)})" if sorts else name
        for name, forms in (ATOMS | _OPERANDS).items()
        if name.casefold() == word
        for sorts in forms
    )
