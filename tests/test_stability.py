import khfs_ref
import khfs_verify
from khfs_verify import strategies, testing
from khfs_verify.theorems import THEOREMS
from support import ROOT


def test_no_released_name_rule_or_theorem_is_gone():
    modules = khfs_ref, khfs_verify, strategies, testing
    names = {f"{module.__name__}.{name}" for module in modules for name in module.__all__}
    released = (ROOT / "tests" / "version_1" / "public-names.txt").read_text().split()
    assert set(released) - {*names, *khfs_ref.rule_book(), *THEOREMS} == set()
