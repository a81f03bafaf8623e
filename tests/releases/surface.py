"""The public surface as lines of text. Run this file to pin the surface of a release.

The JSON keys of the other commands and modes are pinned with their output, by ``transcripts``.
"""

import contextlib
import inspect
import io
import json
import re

import khfs_ref
import khfs_verify
from khfs_verify import strategies, testing
from khfs_verify.cli.main import main
from khfs_verify.theorems import THEOREMS
from support import ROOT, example_game

FIRST_RELEASE = ROOT / "tests" / "releases" / "b43cab8"
LESSON, NORTH, MISHEARD = (
    str(ROOT / "examples" / "games" / f"{name}.txt") for name in ("lesson", "north", "misheard")
)
RUNS = {
    "check": ["check", MISHEARD],
    "convert": ["convert", str(FIRST_RELEASE / "record.txt")],
    "deduce": ["deduce", NORTH, "--why", "KH", "--advice"],
    "deduce-contradiction": ["deduce", MISHEARD],
    "deduce-review": ["deduce", LESSON, "--review"],
    "query": ["query", LESSON, "solved(1)", "--after", "1"],
    "claim": ["prove", "--players", "4", "--claim", "not asked(1)"],
    "claims": ["prove", "--players", "4", "--claims", str(FIRST_RELEASE / "claims.txt")],
    "prove": ["prove", "--players", "4", "--jobs", "1", "--theorem", "the-notepad-is-sound"],
    "compare": ["compare", "standard", "accusers=asker", "--players", "4"],
    "simulate": ["simulate", "--games", "2"],
    "conform-list": ["conform", "--list", "--rule", "ASK-1"],
}


def python_names():
    for module in (khfs_ref, khfs_verify, strategies, testing):
        for name in module.__all__:
            yield from described(f"{module.__name__}.{name}", getattr(module, name))


def described(name, value):
    """A name with its members, and each parameter with its position and whether it may be left."""
    yield name
    if inspect.isfunction(value) or inspect.ismethod(value) or inspect.isclass(value):
        with contextlib.suppress(ValueError):
            for position, each in enumerate(inspect.signature(value).parameters.values()):
                if not each.name.startswith("_"):
                    where = "keyword" if each.kind is each.KEYWORD_ONLY else position
                    yield f"{name}({each.name}):{where}"
                    if each.default is not each.empty:
                        yield f"{name}({each.name}):optional"
    if inspect.isclass(value):
        for member in {**vars(value), **getattr(value, "__dataclass_fields__", {})}:
            if not member.startswith("_"):
                yield from described(f"{name}.{member}", getattr(value, member, None))


def flags():
    for command in re.findall(r"(?m)^    (\w+) ", help_of()):
        for line in re.findall(r"(?m)^  (-.*?)(?:  |$)", help_of(command)):
            for flag in re.findall(r"(?<![\w-])--?[a-z][\w-]*", line):
                yield f"khfs:{command}:{flag}"


def help_of(*command):
    with contextlib.redirect_stdout(io.StringIO()) as output, contextlib.suppress(SystemExit):
        main([*command, "--help"])
    return output.getvalue()


def json_keys():
    for name, words in RUNS.items():
        with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as output:
            main([*words, "--json"])
        output.seek(0)
        yield from keys(f"json:{name}", json.load(output))
    checked = khfs_verify.CheckResult("id", "passed", "", 0.0)
    proved = [khfs_verify.TheoremResult("id", "claim", "proved", "4 seats", 0.0)]
    yield from keys("json:verify", khfs_verify.Verification(proved, [checked]).to_json())
    yield from keys("json:conform", khfs_verify.conform(lenient_server, rules=["ASK-3"]).to_json())
    yield from keys("json:hello", khfs_ref.Server().reply({"op": "hello", "protocol": 1}))
    game = example_game().ask(0, "QS", "3H").show(1, "3H").accuse(2, "KH", "6H")
    yield from keys("json:view", game.view(2).to_json())


def lenient_server():
    server = khfs_ref.Server()

    def reply(request):
        answer = server.reply(request)
        return {"ok": True} if answer.get("rule") == "ASK-3" else answer

    return reply


def keys(path, value):
    """The path of every key. What lies in a record is left to the pinned files."""
    if isinstance(value, list):
        for item in value:
            yield from keys(path, item)
    elif isinstance(value, dict) and (path == "json:convert" or "format" not in value):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from keys(f"{path}.{key}", item)


def surface():
    return {*python_names(), *flags(), *json_keys(), *khfs_ref.rule_book(), *THEOREMS}


if __name__ == "__main__":
    print("\n".join(sorted(surface())))
