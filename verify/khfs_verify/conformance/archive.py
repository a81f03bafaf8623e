"""All the cases of a rule set as one archive of plain JSON, to be run without Python.

It has every page and schema of the specification that its cases need, and that those refer to.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from khfs_ref import Rules, record_to_json
from khfs_ref.rulebook import SPEC
from khfs_verify.conformance.cases import FORMAT, VERSION, Case, case_to_json
from khfs_verify.conformance.checks.catalogue import checks_for
from khfs_verify.conformance.generation.case_adaptation import cases_for
from khfs_verify.conformance.notepads.reference import places
from khfs_verify.conformance.protocol.capabilities import Capabilities
from khfs_verify.conformance.protocol.connection import to_line
from khfs_verify.conformance.protocol.oracle import Oracle
from khfs_verify.conformance.protocol.turns import with_turns
from khfs_verify.conformance.runner import DEFAULT_SEED
from khfs_verify.conformance.scripts import JsonObject

_README = """\
# Conformance cases of khfs

Rules: {rules}. Seats: {players}. Seed: {seed}.

| Folder | Holds |
|---|---|
{folders}
| `schemas/` | The [schema](schemas/cases.schema.json) of those files, and all that it refers to. |

[cases.md](cases.md) says how to run a file. Leaks and shuffles are judged by comparing several
runs, so only `khfs conform` tests them.
"""
_FOLDERS = {
    "cases": "The fixed games, in a file for each rule.",
    "generated": "Generated games. There a refused action may break more rules than it names.",
    "notepads": "Records, each with the places that a notepad must leave for every card.",
}


def case_archive(rules: Rules | None = None) -> bytes:
    """A zip file of the cases of one rule set or, with none, of every option."""
    return archive_for(Capabilities.of_everything(rules), DEFAULT_SEED)


def archive_for(capabilities: Capabilities, seed: int) -> bytes:
    files: dict[str, list[JsonObject]] = {}
    for name, case in _cases(capabilities, seed):
        files.setdefault(f"{name}.json", []).append(case)
    rules = capabilities.rules
    used = {name.partition("/")[0] for name in files}
    readme = _README.format(
        rules=f"`{json.dumps(rules.to_json())}`" if rules else "as each case sets them",
        players=list(capabilities.players),
        seed=seed,
        folders="\n".join(f"| `{f}/` | {words} |" for f, words in _FOLDERS.items() if f in used),
    )
    spec = sorted([*SPEC.glob("*.md"), *SPEC.glob("schemas/*.json")])
    texts = {
        "README.md": readme,
        **{path.relative_to(SPEC).as_posix(): path.read_text("utf-8") for path in spec},
        **{name: _file_text(files[name]) for name in sorted(files)},
    }
    with ZipFile(data := BytesIO(), "w") as archive:
        for name, text in texts.items():
            entry = ZipInfo(f"khfs-cases/{name}")  # with no date, so the bytes are always the same
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, text, ZIP_DEFLATED)
    return data.getvalue()


def _cases(capabilities: Capabilities, seed: int) -> Iterator[tuple[str, JsonObject]]:
    """Each case, with the name of its file."""
    whole = Capabilities.of_everything(capabilities.rules) if capabilities.ends_turns else None
    for case in cases_for(capabilities) if capabilities.plays else ():
        if capabilities.admits(case.script):
            yield f"cases/{case.id.partition('.')[0]}", _game_to_json(case, whole)
    for check in checks_for(capabilities):
        family, _, name = check.id.partition(".")
        scripts = check.games(capabilities, check.random(seed)) if check.games else ()
        for number, script in enumerate(scripts):
            if capabilities.admits(script):
                case = Case(f"{check.id}.{number}", f"A game of {check.id}.", check.covers, script)
                yield f"generated/{family}", _game_to_json(case, whole)
        records = check.records(capabilities, check.random(seed)) if check.records else ()
        for number, record in enumerate(records):
            heading = {"id": f"{check.id}.{number}", "covers": list(check.covers)}
            heading["about"] = f"A record of {check.id}."
            notepad = {"record": record_to_json(record), "places": places(record)}
            yield f"notepads/{name.partition('.')[0]}", heading | notepad


def _game_to_json(case: Case, whole: Capabilities | None) -> JsonObject:
    """If turns are ended, ``whole`` lacks nothing, so that the replies are given in full."""
    if whole is None or case.script.rule_broken_by_deal:
        return case_to_json(case)
    script = with_turns(case.script)
    oracle = Oracle(script.start(), whole)
    replies = ({"ok": True}, *map(oracle.expect, script.steps))
    return case_to_json(replace(case, script=script, replies=replies)) | {"ends_turns": True}


def _file_text(cases: list[JsonObject]) -> str:
    lines = ",\n".join(map(to_line, cases))
    return f'{{"format":"{FORMAT}","version":{VERSION},"cases":[\n{lines}\n]}}\n'
