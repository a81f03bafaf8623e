import pytest

from khfs_ref import deal, load_record, replay
from khfs_verify import check
from support import FULL_HEADER, khfs

GAME = deal(4, seed=3)


def play(folder, typed, *arguments):
    return khfs("play", "--seed", 3, *arguments, stdin=typed, cwd=folder)


def test_typing_is_forgiven_and_the_game_speaks_its_sentence(tmp_path):
    typed = "\nqs\nqx 3\naccuse qs 3\nnotpad\nhint\nthe queen of spades has THREE sons.\nwhy 3h\n"
    result = play(tmp_path, typed)
    for said in (
        "Name one card of each kind",
        "did you mean 'QS'",
        "You may not accuse now",
        "deals fit",
        "bits",
        'You: "The Queen of Spades has three sons."',
        "Sleuth 1 holds 3H",
        "khfs play khfs-game.txt",
    ):
        assert said in result.stdout
    assert result.returncode == 0


@pytest.mark.parametrize("name", ["game.txt", "game.json"])
def test_an_interrupted_game_resumes_where_it_was(tmp_path, name):
    play(tmp_path, "QS 3H\n", name)
    saved = load_record(tmp_path / name)
    assert (saved.hands, len(saved.events)) == (GAME.hands, 2)
    result = khfs("play", name, stdin=f"I accuse {' '.join(GAME.solution)}\n", cwd=tmp_path)
    assert "Resuming" in result.stdout
    assert "You won" in result.stdout
    assert replay(load_record(tmp_path / name)).winner == 0
    assert play(tmp_path, "", name).returncode == 2


def test_after_a_wrong_guess_the_bots_play_on_and_no_secret_is_told(tmp_path):
    answers = "\n".join(GAME.hands[0]) + "\n"
    result = play(tmp_path, "QS 3H\naccuse QS 3H\n" + answers * 30)
    record = load_record(tmp_path / "khfs-game.txt")
    assert check(record).ok
    assert replay(record).winner in (1, 2, 3)
    told = [line for line in result.stdout.splitlines() if " shows " in line]
    assert [line for line in told if "a card" not in line] == ["  Sleuth 1 shows 3H."]


def test_no_other_file_or_game_is_replaced(tmp_path):
    (tmp_path / "khfs-game.txt").write_text(FULL_HEADER)
    assert play(tmp_path, "", "khfs-game.txt").returncode == 2
    assert "khfs-game-2.txt" in play(tmp_path, "QS 3H\n").stdout
    before = (tmp_path / "khfs-game-2.txt").read_text()
    assert play(tmp_path, "", "khfs-game-2.txt", "--players", 5).returncode == 2
    assert "khfs-game-3.txt" in play(tmp_path, "", "--players", 5).stdout
    assert (tmp_path / "khfs-game.txt").read_text() == FULL_HEADER
    assert (tmp_path / "khfs-game-2.txt").read_text() == before
