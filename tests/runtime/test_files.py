import os
from pathlib import Path

import pytest

from khfs_ref import BadInput
from khfs_verify.runtime.files import OutputFile, OutputFolder, Outputs, starts_with, write_file

OURS = starts_with("ours")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("file").write_text("ours, old")
    Path("link").symlink_to("file")
    Path("dangling").symlink_to("new")
    Path("folder").mkdir()


def test_writing_goes_through_a_link_and_keeps_the_mode():
    Path("file").chmod(0o640)
    OutputFile("link", OURS).write("new")
    write_file("dangling", b"made")
    assert (Path("file").read_text(), Path("file").stat().st_mode & 0o777) == ("new", 0o640)
    assert (Path("link").is_symlink(), Path("new").read_text()) == (True, "made")


def test_a_write_that_fails_leaves_the_file_and_no_draft():
    def parts():
        yield "half"
        raise OSError(28, "No space left")

    before = sorted(os.listdir())
    with pytest.raises(BadInput, match="file: cannot write the file: No space left"):
        write_file("file", parts())
    assert (Path("file").read_text(), sorted(os.listdir())) == ("ours, old", before)


def test_a_change_of_folder_moves_no_output(tmp_path):
    file, folder = OutputFile("new"), OutputFolder("made", OURS)
    os.chdir("folder")
    file.write("one")
    folder.write({"a/b": "two"})
    assert [(tmp_path / name).read_text() for name in ("new", "made/a/b")] == ["one", "two"]


def test_a_file_that_appears_during_the_work_is_not_replaced():
    output = OutputFile("new", OURS)
    Path("new").write_text("theirs")
    with pytest.raises(BadInput, match="not one of ours"):
        output.write("ours")


@pytest.mark.parametrize(
    ("one", "other"),
    [("file", "link"), ("file", "hard"), ("new", "dangling"), ("new", "folder/../new")],
)
def test_one_file_serves_once_however_it_is_spelt(one, other):
    os.link("file", "hard")
    outputs = Outputs()
    outputs.add(one, force=True)
    with pytest.raises(BadInput, match="another output goes to the same file"):
        outputs.add(other, force=True)
    with pytest.raises(BadInput, match="reads that very file"):
        Outputs(inputs=[one]).add(other, force=True)


def test_a_device_takes_several_outputs_and_stays_a_device():
    outputs = Outputs()
    for _ in range(2):
        outputs.add(os.devnull).write("text")
    assert Path(os.devnull).is_char_device()


@pytest.mark.parametrize("name", ["folder", "no/folder", "file/below", "loop", "long" * 100])
def test_a_place_that_cannot_be_written_is_refused_at_once(name):
    Path("loop").symlink_to("loop")
    with pytest.raises(BadInput, match="cannot write the file"):
        Outputs().add(name, force=True)
