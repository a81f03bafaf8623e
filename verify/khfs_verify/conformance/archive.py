"""All the cases of a rule set as one archive of plain JSON, to be run without Python."""

import json
from collections.abc import Iterator
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from khfs_ref import Rules
from khfs_ref.rulebook import SPEC
from khfs_verify.conformance.cases import FORMAT, VERSION, Case, case_to_json
from khfs_verify.conformance.checks.catalogue import checks_for
from khfs_verify.conformance.generation.case_adaptation import cases_for
from khfs_verify.conformance.protocol.capabilities import Capabilities
from khfs_verify.conformance.protocol.connection import to_line
from khfs_verify.conformance.runner import DEFAULT_SEED

_PAGES = ("cases.md", "protocol.md", "rules.md")
_SCHEMAS = ("cases.schema.json", "common.schema.json", "protocol.schema.json")
_README = """\
# Conformance cases of khfs

Rules: {rules}. Seats: {players}.

`cases/` has a file for each rule. `generated/` has the random, long and sweeping games of seed
{seed}, in the same format; there a refused action may break more rules than the one it names.
`cases.md` says how to run a file. Leaks, shuffles and notepads are judged by comparing several
runs, so only `khfs conform` tests them.
"""


def case_archive(rules: Rules | None = None) -> bytes:
    """A zip file of the cases of one rule set or, with none, of every option."""
    return archive_for(Capabilities.of_everything(rules), DEFAULT_SEED)


def archive_for(capabilities: Capabilities, seed: int) -> bytes:
    files: dict[str, list[Case]] = {}
    folders = {"cases": cases_for(capabilities), "generated": _generated(capabilities, seed)}
    for folder, cases in folders.items():
        for case in cases:
            if capabilities.admits(case.script):
                files.setdefault(f"{folder}/{case.id.partition('.')[0]}.json", []).append(case)
    rules = (
        json.dumps(capabilities.rules.to_json()) if capabilities.rules else "as each case sets them"
    )
    texts = {
        "README.md": _README.format(rules=rules, players=list(capabilities.players), seed=seed),
        **{page: (SPEC / page).read_text("utf-8") for page in _PAGES},
        **{f"schemas/{name}": (SPEC / "schemas" / name).read_text("utf-8") for name in _SCHEMAS},
        **{name: _file_text(files[name]) for name in sorted(files)},
    }
    with ZipFile(data := BytesIO(), "w") as archive:
        for name, text in texts.items():
            entry = ZipInfo(f"khfs-cases/{name}")  # with no date, so the bytes are always the same
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, text, ZIP_DEFLATED)
    return data.getvalue()


def _generated(capabilities: Capabilities, seed: int) -> Iterator[Case]:
    for check in checks_for(capabilities):
        for number, script in enumerate(
            check.games(capabilities, check.random(seed)) if check.games else ()
        ):
            yield Case(f"{check.id}.{number}", f"A game of {check.id}.", check.covers, script)


def _file_text(cases: list[Case]) -> str:
    lines = ",\n".join(to_line(case_to_json(case)) for case in cases)
    return f'{{"format":"{FORMAT}","version":{VERSION},"cases":[\n{lines}\n]}}\n'
