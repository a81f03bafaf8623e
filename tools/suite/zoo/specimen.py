"""An implementation made by editing the text of a correct one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from khfs_verify.conformance.runner import Implementation

ROOT = Path(__file__).parents[3]
PLAIN = Path(__file__).with_name("plain.py")
JAVASCRIPT = ROOT / "examples" / "javascript" / "khfs.js"
Edits = dict[str, str]


@dataclass(frozen=True)
class Specimen:
    """``rule`` is the rule that it breaks, or None if it is correct.

    In an edit's new text, ``§`` stands for the old.
    """

    rule: str | None
    name: str
    edits: Edits
    base: Path = PLAIN

    def source(self) -> str:
        text = self.base.read_text(encoding="utf-8")
        for old, new in self.edits.items():
            if text.count(old) != 1:
                raise ValueError(f"{self.name}: {old!r} occurs {text.count(old)} times, not once")
            text = text.replace(old, new.replace("§", old))
        return text

    @contextmanager
    def implementation(self) -> Iterator[Implementation]:
        if self.base == JAVASCRIPT:
            with TemporaryDirectory() as folder:
                path = Path(folder, self.base.name)
                path.write_text(self.source(), encoding="utf-8")
                yield ["node", str(path)]
            return
        code = compile(self.source(), self.name, "exec")

        def start() -> Callable[[Any], object]:
            names: dict[str, Any] = {"__name__": "specimen"}  # as new as a new process
            exec(code, names)
            handler: Callable[[Any], object] = names["Session"]().reply
            return handler

        yield start


def unchecked(reason: str) -> Edits:
    """The refusal with this reason is never made."""
    return {"if not condition:": f"if not condition and reason != {reason!r}:"}


def before(line: str, *statements: str, depth: int = 2) -> Edits:
    """Put statements in front of a line that is indented ``depth`` levels."""
    return {line: f"\n{'    ' * depth}".join([*statements, "§"])}


def after(line: str, *statements: str, depth: int = 2) -> Edits:
    return {line: f"\n{'    ' * depth}".join(["§", *statements])}


def in_view(key: str, value: str) -> Edits:
    return {'"winner": self.winner,': f'§ "{key}": {value},'}
