"""The directives for SVG pictures of the deck and the table.

The pictures are drawn from the engine's own deck and views, so they cannot disagree with it.
"""

from collections.abc import Iterator, Sequence
from html import escape

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from khfs_ref import (
    Accusation,
    Ask,
    BadInput,
    Event,
    Pass,
    Show,
    View,
    replay,
    sentence,
)
from khfs_ref.core.deck import KHFS
from khfs_verify.sphinx.directive import GameDirective
from khfs_verify.sphinx.games import legal_record
from khfs_verify.sphinx.markup import html
from khfs_verify.viewer.narration import card_label

CARD_WIDTH, CARD_HEIGHT = 32, 46
WIDTH, HEIGHT = 440, 380
# Four seats, clockwise from the top: the middle of the hand, and how far below it the name is.
_SEATS = ((220, 72, -36), (352, 190, -36), (220, 308, 46), (88, 190, -36))
_ARROWS = (
    "M308 70Q380 68 386 132",
    "M376 258Q366 308 306 310",
    "M134 310Q74 308 64 258",
    "M54 132Q60 68 132 70",
)


def register(app: Sphinx) -> None:
    app.add_directive("deck-picture", DeckPicture)
    app.add_directive("table-picture", TablePicture)


class DeckPicture(SphinxDirective):
    """The standard deck, a row for each kind."""

    def run(self) -> list[nodes.Node]:
        rows = []
        for row, (name, cards) in enumerate(zip(KHFS.kind_names, KHFS.kinds, strict=True)):
            rows.append(_text(WIDTH / 2, 24 + 80 * row, f"{len(cards)} {name}s", "name"))
            rows += _row(cards, WIDTH / 2, 57 + 80 * row, CARD_WIDTH + 3)
        felt = f'<rect class="felt" width="{WIDTH}" height="176" rx="16"/>'
        return [_svg(176, f"The deck: {' '.join(KHFS.cards)}", [felt, *rows])]


class TablePicture(GameDirective):
    """A full record of four players as ``seat`` sees it, ``after`` some questions or at its end."""

    required_arguments = 1
    option_spec = {  # noqa: RUF012
        "seat": directives.unchanged_required,
        "after": directives.nonnegative_int,
    }

    def show(self) -> list[nodes.Node]:
        record = legal_record(self.file(self.arguments[0]))
        if not record.is_full or record.players != len(_SEATS) or record.rules.deck != KHFS:
            raise BadInput("a picture needs a full record of four players and the standard deck")
        if record.face_up or record.face_down:
            raise BadInput("a picture has no place for cards that are left over")
        viewer = record.seat_of(self.options.get("seat", "0"))
        view = replay(record, after=self.options.get("after")).view(viewer)
        names = [record.name_of(seat) for seat in range(record.players)]
        latest = _latest(view.events)
        said = " ".join(f"{names[event.player]}: {_speech(event)}" for event in latest)
        label = f"The table as {names[viewer]} sees it. {said}"
        return [_svg(HEIGHT, label, list(_table(view, viewer, names, latest)))]


def _latest(events: Sequence[Event]) -> Sequence[Event]:
    """The last question with its answers, or the last accusation."""
    starts = [index for index, event in enumerate(events) if isinstance(event, Ask | Accusation)]
    return events[starts[-1] :] if starts else ()


def _table(view: View, viewer: int, names: list[str], latest: Sequence[Event]) -> Iterator[str]:
    yield f'<rect class="felt" width="{WIDTH}" height="{HEIGHT}" rx="110"/>'
    yield '<marker id="tip" viewBox="0 0 6 6" refX="3" refY="3" orient="auto" markerWidth="4" '
    yield 'markerHeight="4"><path d="M0 0 6 3 0 6z"/></marker>'
    for seat, (x, y, name_offset) in enumerate(_SEATS):
        faces: list[str | None] = [None] * view.hand_sizes[seat]
        for event in latest:
            if isinstance(event, Show) and event.player == seat:
                faces[-1] = event.card
        if seat == viewer:
            yield from _row(view.hand, x, y, 28)
            yield _text(x, y + name_offset, f"{names[seat]} (you)", "name")
        else:
            yield from _row(faces, x, y, 17)
            yield _text(x, y + name_offset, names[seat], "name")
    centre = next((event.solution for event in latest if isinstance(event, Accusation)), None)
    yield from _row(centre or (None, None), WIDTH / 2, HEIGHT / 2, 38)
    yield _text(WIDTH / 2, HEIGHT / 2 - 31, "centre", "label")
    for event in latest:
        if isinstance(event, Ask | Pass):
            yield f'<path class="arrow" d="{_ARROWS[event.player]}" marker-end="url(#tip)"/>'
        x, y, _ = _SEATS[event.player]
        yield _bubble(x, y + (-50 if event.player == 2 else 46), _speech(event), event)


def _speech(event: Event) -> str:
    match event:
        case Ask(cards=cards):
            return f"“{sentence(cards)}.”"
        case Show(card=card):
            return "shows a card" if card is None else f"shows you {card_label(KHFS, card)}"
        case Accusation(correct=correct):
            return "guesses right" if correct else "guesses wrong"
    return "“Pass.”"


def _bubble(x: float, y: float, words: str, event: Event) -> str:
    width = 7.2 * len(words) + 22
    style = "spoken" if isinstance(event, Ask | Pass) else "done"
    x = min(max(x, width / 2 + 6), WIDTH - width / 2 - 6)
    box = f'<rect x="{x - width / 2}" y="{y - 13}" width="{width}" height="26" rx="13"/>'
    return f'<g class="bubble {style}">{box}{_text(x, y + 5, words, "words")}</g>'


def _row(cards: Sequence[str | None], x: float, y: float, pitch: float) -> Iterator[str]:
    """Cards centred on a point, ``pitch`` apart. None is a card that lies face down."""
    for position, card in enumerate(cards):
        middle = x + pitch * (position - (len(cards) - 1) / 2)
        yield f'<g transform="translate({middle} {y})">{_card(card)}</g>'


def _card(card: str | None) -> str:
    def outline(style: str, inset: int) -> str:
        width, height = CARD_WIDTH - 2 * inset, CARD_HEIGHT - 2 * inset
        place = f'x="{-width / 2}" y="{-height / 2}" width="{width}" height="{height}"'
        return f'<rect class="{style}" {place} rx="{4 - inset / 2}"/>'

    if card is None:
        return outline("face", 0) + outline("back", 3)
    label = card_label(KHFS, card)
    ink = "red" if card[-1] in "DH" else "black"
    rank = _text(0, -3, label[:-1], f"rank {ink}")
    suit = _text(0, 16, label[-1], f"suit {ink}")
    return outline("face", 0) + rank + suit


def _text(x: float, y: float, text: str, style: str) -> str:
    return f'<text class="{style}" x="{x}" y="{y}">{escape(text)}</text>'


def _svg(height: int, label: str, parts: list[str]) -> nodes.Node:
    attributes = f'viewBox="0 0 {WIDTH} {height}" role="img" aria-label="{escape(label)}"'
    return html(f'<svg class="picture" {attributes}>{"".join(parts)}</svg>')
