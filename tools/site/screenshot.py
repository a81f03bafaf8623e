"""The picture of ``khfs table`` in the README and the manual: three screens of one game."""

from base64 import b64encode
from pathlib import Path

from tools.phone import phone, table, tap

PICTURE = Path(__file__).parents[2] / "docs" / "_static" / "table.png"
_NOTES = """\
title: Friday's game
rules: cluedo-box
players: Ann, Bo, Cy, Di
hand Ann: plum green rope hall study

Ann asks scarlet knife hall; Cy shows knife
Bo asks white pipe lounge; Di shows
Cy asks white wrench kitchen; Bo shows
Di asks plum pipe dining; Ann shows plum
"""


def write_picture() -> None:
    with phone() as page:
        screens = []
        with table(page, _NOTES):
            tap(page, "mustard", "rope", "study")
            screens.append(page.screenshot())
            tap(page, "Nobody shows")
            screens.append(page.screenshot())
            page.emulate_media(color_scheme="dark")
            page.get_by_label("You are in").select_option("library")
            page.locator("#rivals li").first.wait_for()
            page.locator("#advice-panel").evaluate("panel => panel.scrollIntoView()")
            screens.append(page.screenshot())
        sources = (f"data:image/png;base64,{b64encode(screen).decode()}" for screen in screens)
        frame = "border: 5px solid #444; border-radius: 18px; margin: 6px"
        images = "".join(f'<img style="{frame}" src="{source}">' for source in sources)
        page.set_viewport_size({"width": 1300, "height": 900})
        page.set_content(f'<div style="display: inline-flex">{images}</div>')
        page.locator("div").screenshot(path=PICTURE, omit_background=True)
