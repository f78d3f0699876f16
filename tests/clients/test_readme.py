"""The examples of the README and the manual, run as a reader would run them."""

import re
from pathlib import Path

import pytest

from scenario import RECALL, kb_write_text, only

ROOT = Path(__file__).resolve().parents[2]
README = (ROOT / "README.md").read_text()
# A command with any further lines, and then what it prints.
EXAMPLE = re.compile(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", re.MULTILINE)


def blocks(language, page=README):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def test_the_exchange_shown_is_what_a_model_is_told(flask, client):
    lines = re.findall(r"^(You|Hook) +(.*)", only(blocks("text")), re.MULTILINE)
    _, correction, delivered, second_task = [text for _, text in lines]
    title = delivered.split(" (")[0]
    save = kb_write_text(f"rule: {title}", "applies to: .", "stated by: user", "Extensions.")
    client.init()
    with client.session() as session:
        corrected = session.prompt(correction, client.bash(save))
    with client.session() as session:
        later = session.prompt(second_task)
    assert "coldstart kb write" in only(corrected.blocks("coldstart-remember"))
    assert delivered in only(later.blocks(RECALL))


@pytest.mark.parametrize("name", ["walkthrough", "navigation", "trace"])
def test_the_output_shown_is_what_is_printed(flask, name):
    page = (ROOT / f"docs/{name}.md").read_text()
    examples = EXAMPLE.findall("".join(blocks("console", page)))
    assert examples
    script = "export COLDSTART_NO_KEEPER=1\n" + ("cd\n" if name == "walkthrough" else "")
    for command, _ in examples:
        script += command.replace("\n> ", "\n") + "echo @@@@\n"
    outputs = flask.sh(script).split("@@@@\n")[:-1]
    for (command, shown), printed in zip(examples, outputs, strict=True):
        # A line with only an ellipsis stands for any number of lines.
        pattern = ".*".join(map(re.escape, re.split("(?m)^…\n", shown)))
        assert re.fullmatch(pattern, printed, re.DOTALL), f"{command}{printed}"


def test_every_command_to_try_succeeds(flask):
    lines = [it for it in "".join(blocks("sh")).splitlines() if it.startswith("coldstart ")]
    assert len(lines) >= 5
    for line in lines:
        assert flask.sh(f"export COLDSTART_NO_KEEPER=1; {line}").strip()


def test_every_link_in_the_manual_leads_to_a_file_and_a_heading():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("src/*/*.md")]:
        text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for path, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if heading:
                titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
                assert heading in slugs, f"{page.name}: {path}#{heading}"
