"""Finding, by trying them all, the option, deck or preset that would allow what was refused."""

from collections.abc import Callable
from dataclasses import replace

from khfs_ref.core.deck import DECKS
from khfs_ref.core.rules import OPTIONS, PRESETS, Rules
from khfs_ref.errors import listed


def what_would_allow(rules: Rules, merit: Callable[[Rules], int]) -> str:
    """The tail of a message that names the edits of ``rules`` with the greatest merit above 0."""
    rules = rules.without_house()
    one_edit = {
        f"{option}={str(value).lower()}": replace(rules, **{option: value})
        for option, values in {"deck": tuple(DECKS), **OPTIONS}.items()
        for value in values
    }
    presets = {f"the preset {name}": preset for name, preset in PRESETS.items()}
    edits = one_edit | presets
    merits = {other: merit(other) for other in set(edits.values()) - {rules}}
    most = max(1, *merits.values())
    best = {words: other for words, other in edits.items() if merits.get(other) == most}
    if options := [other for words, other in best.items() if words in one_edit]:
        # A preset that changes more than is needed would only distract.
        best = {words: other for words, other in best.items() if other in options}
    return f"; {listed(best, 'or')} would allow it" if best else ""
