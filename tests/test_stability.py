"""What a release made public stays, and what it wrote still opens."""

import json

import pytest

from khfs_ref import load_record, record_to_json, record_to_text
from support import ROOT
from surface import surface

RELEASED = ROOT / "tests" / "version_1"


def test_no_released_name_parameter_flag_key_rule_or_theorem_is_gone():
    today = surface()
    for release in (RELEASED, ROOT / "tests" / "releases" / "5841b38"):
        assert set((release / "surface.txt").read_text("utf-8").splitlines()) - today == set()


@pytest.mark.filterwarnings("ignore:.*Di and Ed")
@pytest.mark.parametrize("text", sorted(RELEASED.glob("written/*.txt")), ids=lambda path: path.stem)
def test_a_record_that_the_release_wrote_opens_whole_in_both_formats(text):
    as_json = text.with_suffix(".json")
    assert load_record(text) == load_record(as_json)
    assert record_to_json(load_record(text)) == json.loads(as_json.read_text("utf-8"))
    assert record_to_text(load_record(as_json)) == text.read_text("utf-8")
