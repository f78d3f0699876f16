import json
import subprocess

from benchkit import lookups, questions


def commit(folder, message, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    identity = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
    for arguments in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", message]):
        subprocess.run(["git", "-C", folder, *arguments], check=True)


def test_only_fixes_of_source_that_the_base_has_become_questions(tmp_path):
    commit(tmp_path, "Start", {"cart.go": "1", "cart_test.go": "1"})
    fix = "Fix the empty cart total (#12)\n\nSee sumItems.\n\nSigned-off-by: a"
    commit(tmp_path, fix, {"cart.go": "2", "cart_test.go": "2"})
    commit(tmp_path, "Fix typo in cart total comment", {"cart.go": "3"})
    commit(tmp_path, "Fix rounding of large tax rates", {"tax.go": "1"})
    [row] = map(json.loads, questions.draw(tmp_path, "HEAD~3", 10).splitlines())
    assert row["gold"] == ["cart.go"]
    assert row["terms"] == ["empty", "cart", "total", "sumItems"]
    assert "#12" not in row["text"]
    assert "Signed" not in row["text"]


def test_lookups_have_one_right_answer(tmp_path):
    raises = '    raise ValueError("the cart %s is already closed")'
    (tmp_path / "a.py").write_text(f"def once():\n{raises}\ndef twice(): pass\ndef held(): pass\n")
    (tmp_path / "b.py").write_text("def twice(): pass\nheld = 1\n")
    drawn = lookups.draw(tmp_path)
    assert [(it.text, it.gold) for it in drawn["symbols"]] == [("once", ["a.py"])]
    assert [it.text for it in drawn["messages"]] == ["the cart xyzzy is already closed"]
