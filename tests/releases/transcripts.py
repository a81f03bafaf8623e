"""Run a release's pinned commands, and write down what each prints and writes.

To pin a release, run this file with that release's Python: ``python transcripts.py FOLDER``.
"""

import contextlib
import io
import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

from khfs_verify.cli.main import main

# These show deals that Z3 chooses, and its choice depends on what the process did before.
IN_A_NEW_PROCESS = "deduce .* --why|play "
# What differs from run to run, or from machine to machine.
MASKS = {
    r'("seconds": )[\d.e-]+': r"\g<1>0",
    r"\b\d[\d.,]* (s|ms)\b": "0 s",
    r"(?m)(?<=\S) {2,}0 s\b": "  0 s",
    r' (time|timestamp)="[^"]*"': "",
    re.escape(sys.executable): "python",
    # These keys of khfs conform were added after the release.
    r', "(request|reasoning|failure)": null|, "known_causes": \[\]': "",
    # So were these of khfs simulate, and this of a theorem.
    r', "forced_guess": (false|\{[^}]*\}, "splits": \[\], "hand_wins": \[\])': "",
    r'(?<="by_construction": false), "vacuous": false': "",
}
# A solver may give any game of the right length, and whichever method is first gives its depth.
SOLVER_MASKS = {
    # These were added after the release.
    r'(?m)^# Checked: .*\n|, "checked": \[[^]]*\](, "note": ""(?=\}))?': "",
    r"(?m)^ *(solution|hand \d): .*\n": "",
    r"(?m)^ *\d passes\n": "",
    r"(?m)^( *)\d (asks|shows|accuses) .*": r"\1<action>",
    r"(?m)^ *# Now .*\n": "",
    r'"solution": \[[^]]*\], "hands": .*?(\}\]|"events": \[\])\}': '"game": "..."}',
    r'("status": "(proved|impossible)", "players": [^]]*\], "depth": )\d+': r"\g<1>0",
}


def commands(release: Path) -> dict[str, str]:
    """Each command line of the release's ``commands.txt``, by name."""
    found = {}
    for line in (release / "commands.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            name, command = line.split(": ", 1)
            found[name] = command.removesuffix(" [--json]")
            if command.endswith("[--json]"):
                found[f"{name}-json"] = f"{found[name]} --json"
    return found


def run(command: str) -> tuple[str, int]:
    """The output, then any errors, and the status of a command line. It may end in ``< FILE``."""
    command, _, source = command.partition(" < ")
    words = [sys.executable if word == "python" else word for word in shlex.split(command)]
    typed = Path(source).read_bytes() if source else b""
    if re.match(IN_A_NEW_PROCESS, command):
        khfs = [sys.executable, "-m", "khfs_verify"]
        done = subprocess.run([*khfs, *words], input=typed, capture_output=True)
        return _both(done.stdout.decode(), done.stderr.decode()), done.returncode
    stdin = io.TextIOWrapper(io.BytesIO(typed), "utf-8")
    stdout = io.TextIOWrapper(io.BytesIO(), "utf-8")
    stderr = io.TextIOWrapper(io.BytesIO(), "utf-8")
    with mock.patch.multiple(sys, stdin=stdin, stdout=stdout, stderr=stderr):
        status = main(words)
    stdout.seek(0)
    stderr.seek(0)
    return _both(stdout.read(), stderr.read()), status


def _both(output: str, errors: str) -> str:
    return f"{output}[standard error]\n{errors}" if errors else output


def transcript(release: Path, command: str) -> str:
    """What the command prints, its exit status, and each file that it writes."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.copytree(release / "input", ".", dirs_exist_ok=True)
        inputs = set(Path().iterdir())
        output, status = run(command)
        text = f"$ khfs {command}\n{output}[exit status {status}]\n"
        for path in sorted(set(Path().iterdir()) - inputs):
            if path.is_file():
                text += f"[file {path}]\n{_content(path)}"
    masks = MASKS | SOLVER_MASKS if command.startswith(("prove", "compare")) else MASKS
    for pattern, replacement in masks.items():
        text = re.sub(pattern, replacement, text)
    return text


def _content(path: Path) -> str:
    """A file's text. Of a web page, only its data and its words, since styles may change."""
    text = path.read_text("utf-8")
    if path.suffix != ".html":
        return text
    data = re.findall(r'<script(?: id="game")? type="application/json">(.*?)</script>', text, re.S)
    lines = [json.dumps(json.loads(each), sort_keys=True) for each in data]
    words = re.sub(r"(?s)<(script|style)\b.*?</\1>|<[^>]*>", " ", text).split()
    return "\n".join([*lines, " ".join(words), ""])


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    (folder / "output").mkdir(exist_ok=True)
    for name, command in commands(folder).items():
        (folder / "output" / f"{name}.txt").write_text(transcript(folder, command), "utf-8")
