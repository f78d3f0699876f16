"""The README's commands, run on Flask as a reader would run them."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
README = (ROOT / "README.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", README, re.DOTALL)


def test_the_output_shown_is_what_is_printed(flask):
    examples = re.findall(r"^\$ (.*)\n((?:[^$\n].*\n)*)", "".join(blocks("console")), re.MULTILINE)
    assert len(examples) >= 3
    for command, shown in examples:
        assert flask.sh(command).strip() == shown.strip()


def test_every_command_to_try_succeeds(flask):
    lines = [it for it in "".join(blocks("sh")).splitlines() if it.startswith("coldstart ")]
    assert len(lines) >= 5
    for line in lines:
        assert flask.sh(f"export COLDSTART_NO_KEEPER=1; {line}").strip()


def test_every_link_in_the_manual_leads_to_a_file_and_a_heading():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for path, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if heading:
                titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
                assert heading in slugs, f"{page.name}: {path}#{heading}"
