import pytest

from khfs_ref import BadInput, Rules
from khfs_verify import prove_claim
from khfs_verify.claims.claim_file import load_claims, rules_for

GIVEN = Rules(define={"given": "true"})


@pytest.fixture
def load(tmp_path):
    def loaded(text, rules=GIVEN):
        (tmp_path / "claims").write_bytes(text.encode())
        return load_claims(tmp_path / "claims", rules)

    return loaded


def test_a_claim_has_the_definitions_above_it(load):
    lines = (
        "\ufefffirst: true",
        "DEFINE silent(s) =  # why",
        "  not once(asks(s))",
        "",
        "second: can silent(0)",
        "  define opening = forall s in seats: silent(s) and",
        "    forall t in seats: given",
        "define silent(s) = not once(asks(s))",
        "third: opening",
    )
    first, second, third = load("\r\n".join(lines))
    silent = ("silent(s)", "not once(asks(s))")
    opening = ("opening", "forall s in seats: silent(s) and forall t in seats: given")
    assert (first.define, second.define, third.define) == ((), (silent,), (silent, opening))
    assert (second.formula.strip(), second.is_can, second.line) == ("silent(0)", True, 5)
    assert rules_for(third, GIVEN).define == (*GIVEN.define, silent, opening)


@pytest.mark.parametrize("name", ["define", "define x", "define x = y", "defined"])
def test_a_claim_may_be_called_like_a_definition(load, name):
    (claim,) = load(f"{name}:\n  questions = 3")
    assert (claim.name, claim.formula.strip(), claim.define) == (name, "questions = 3", ())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("define a = hidden(XX)", "line 2, definition 'a': column 19: there is no card"),
        ("define a = a", "line 2, definition 'a': column 12: there is no recursion"),
        ("define out(s) = true", "line 2, .* word of the language"),
        ("define a = true\ndefine A = false", "line 3: 'a' is defined twice"),
        ("define given = false", "line 2: 'given' is defined twice"),
        ("define a = b\ndefine b = true", "line 2: 'a' uses 'b', which is defined only on line 3"),
        ("define a(s): true", "line 2: a definition is written as"),
        ("define a b = true", "line 2: cannot define 'a b'"),
        ("\n".join(f"define d{n} = true" for n in range(101)), "line 102: .* at most 100"),
    ],
    ids=lambda value: value[:25],
)
def test_a_bad_definition_is_refused_though_no_claim_follows(load, text, message):
    with pytest.raises(BadInput, match=message):
        load(f"x: true\n{text}")


def test_a_premise_is_found_inside_a_definition(load):
    (claim,) = load("define safe(s) = asks(s) and shows(s) -> out(s)\nx: safe(0)")
    result = prove_claim(claim.formula, rules_for(claim, Rules()), 4)
    assert (result.status, result.vacuous) == ("proved", True)
