"""The example implementations pass the whole suite."""

import json
import shutil
import subprocess
import sys

import pytest

from support import ROOT, khfs


def require(tool, language):
    if not shutil.which(tool):
        pytest.skip(f"the {language} example needs `{tool}`, which is not installed")


def passing_report(*command):
    result = khfs("conform", "--json", "--timeout", "20", "--", *command)
    report = json.loads(result.stdout)
    assert (result.returncode, report["ok"], report["failures"]) == (0, True, [])
    return report


def test_javascript_passes_with_every_option():
    require("node", "JavaScript")
    report = passing_report("node", ROOT / "examples" / "javascript" / "khfs.js")
    assert list(report["counts"]) == ["pass"]


def test_the_cluedo_engine_passes_under_its_own_rules_with_what_it_lacks_left_untested():
    report = passing_report(sys.executable, ROOT / "examples" / "cluedo-engine" / "adapter.py")
    assert report["rules"]["accusers"] == "turn"
    assert {"DEAL-2", "SHOW-1", "VIEW-4"} <= set(report["untested"])
    assert {"TURN-6", "ANSWER-3", "ACCUSE-8", "END-2"}.isdisjoint(report["untested"])


def test_go_passes_with_the_standard_rules(tmp_path):
    require("go", "Go")
    build = ["go", "build", "-buildvcs=false", "-o", tmp_path / "example", "."]
    subprocess.run(build, cwd=ROOT / "examples" / "go", check=True)
    counts = passing_report(tmp_path / "example")["counts"]
    assert counts["pass"] > counts["unsupported"] > 0
