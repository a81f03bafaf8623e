"""A game that the solver found, as HTML. Twins stand side by side, marked where they differ."""

from html import escape
from itertools import zip_longest

from khfs_ref import record_to_text
from khfs_ref.records.notation.writer import event_to_text
from khfs_verify.proofs.bmc import Exhibit
from tools.site.markup import record_html


def exhibit_html(exhibit: Exhibit) -> str:
    game = record_to_text(exhibit.game).rstrip()
    if exhibit.refused:
        game += f"\n{event_to_text(exhibit.refused, exhibit.game)}  # refused"
    if exhibit.twin is None:
        return record_html(game)
    viewer = "a spectator" if exhibit.viewer is None else f"seat {exhibit.viewer}"
    texts = (game, record_to_text(exhibit.twin))
    lines = zip_longest(*(filter(None, text.splitlines()) for text in texts), fillvalue="")
    rows = "".join(f"<tr>{_cell(one, other)}{_cell(other, one)}</tr>" for one, other in lines)
    headings = f"<tr><th>The game</th><th>Its twin, for {viewer}</th></tr>"
    return f'<table class="twins"><thead>{headings}</thead><tbody>{rows}</tbody></table>'


def _cell(line: str, other: str) -> str:
    shared = {word.rstrip(";:") for word in (other or line).split()}
    words = (
        escape(word) if word.rstrip(";:") in shared else f"<mark>{escape(word)}</mark>"
        for word in line.split()
    )
    return f"<td>{' '.join(words)}</td>"
