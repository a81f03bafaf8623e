import json

import pytest

from khfs_ref import BadInput, Rules
from khfs_verify.book.cache import Cache
from khfs_verify.book.folder import BookFolder


@pytest.fixture
def write(tmp_path):
    """Puts a book of these files into ``book``, which it gives."""
    drafts = (tmp_path / f"draft {number}" for number in range(9))

    def run(files, used=(), **options):
        folder, draft = BookFolder(str(tmp_path / "book"), **options), next(drafts)
        folder.lend_cache(draft)
        for name, text in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_text(text)
        for name in used:
            (draft / name).touch()
        folder.replace_with(draft)
        return tmp_path / "book"

    return run


def names(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*") if path.is_file()}


def test_a_new_book_drops_only_what_khfs_wrote_and_no_longer_needs(write):
    book = write(dict.fromkeys(["fair.html", "source/cache/a/x", "source/cache/b/x"], "old"))
    (book / "source" / "mine.md").write_text("mine")
    write({"index.html": "new"}, used=["source/cache/b/x"])
    assert names(book) == {"index.html", "source/mine.md", "source/cache/b/x"}


@pytest.mark.parametrize(
    ("name", "message"), [("source/index.md", "has been edited"), ("fair.html", "not one of ours")]
)
def test_a_users_work_is_replaced_only_by_force(write, name, message):
    book = write({"source/index.md": "old"})
    (book / name).write_text("mine")
    files = {"source/index.md": "new", "fair.html": "new"}
    with pytest.raises(BadInput, match=f"{name} .*{message}"):
        write(files)
    assert (book / name).read_text() == "mine"
    write(files, force=True)
    assert (book / name).read_text() == "new"


def test_a_manifest_cannot_name_a_file_outside_the_book(write, tmp_path):
    book = write({"index.html": "old"})
    (tmp_path / "precious").write_text("mine")
    manifest = {"format": "khfs-book", "files": {"../precious": [], "index.html": []}}
    (book / ".khfs-book.json").write_text(json.dumps(manifest))
    write({"index.html": "new"})
    assert (tmp_path / "precious").read_text() == "mine"


@pytest.mark.parametrize("name", ["index.html", ".khfs-book.json"])
def test_any_other_folder_is_left_alone(write, tmp_path, name):
    (tmp_path / "book").mkdir()
    (tmp_path / "book" / name).write_text("{}")
    with pytest.raises(BadInput, match="neither empty nor a book"):
        write({"index.html": "new"}, force=True)


def test_an_answer_is_found_again_for_other_rules_and_not_for_other_words(tmp_path):
    asked = []

    def formulas(rules: Rules) -> list[str]:
        asked.append(rules.wording)
        return [formula for _, formula in rules.house]

    def ask(formula, words):
        return Cache(tmp_path).call(formulas, Rules(house={"h": formula}, wording={"h": words}))

    assert [ask("true", "A"), ask("true", "B"), ask("false", "B")] == [["true"]] * 2 + [["false"]]
    assert asked == [(), ()]
    for path in tmp_path.glob("*/*"):
        path.write_text("[1, damaged")
    assert ask("true", "A") == ["true"]
