"""The example implementations, which were written from the spec alone, pass the whole suite."""

import json
import shutil
import subprocess

import pytest

from support import ROOT, khfs


def require(tool, language):
    if not shutil.which(tool):
        pytest.skip(f"the {language} example needs `{tool}`, which is not installed")


def counts(*command):
    result = khfs("conform", "--json", "--timeout", "20", "--", *command)
    report = json.loads(result.stdout)
    assert (result.returncode, report["ok"], report["failures"]) == (0, True, [])
    return report["counts"]


def test_javascript_passes_with_every_option():
    require("node", "JavaScript")
    assert list(counts("node", ROOT / "examples" / "javascript" / "khfs.js")) == ["pass"]


def test_go_passes_with_the_standard_rules(tmp_path):
    require("go", "Go")
    build = ["go", "build", "-buildvcs=false", "-o", tmp_path / "example", "."]
    subprocess.run(build, cwd=ROOT / "examples" / "go", check=True)
    found = counts(tmp_path / "example")
    assert found["pass"] > 3 * found["unsupported"] > 0
