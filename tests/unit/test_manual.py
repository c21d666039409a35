"""The manual's commands and links."""

import re
import shlex

import pytest
import typer

from combobot.cli.main import build_app
from harness import ROOT

PAGES = sorted((*ROOT.glob("*.md"), ROOT / "models" / "README.md", *ROOT.glob("docs/*.md")))


def test_every_command_in_a_shell_block_is_understood():
    blocks = (
        b for page in PAGES for b in re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.S)
    )
    lines = [line for block in blocks for line in block.splitlines() if line.startswith("bot ")]
    assert len(lines) > 30
    for line in lines:
        command, words = typer.main.get_command(build_app()), shlex.split(line, comments=True)[1:]
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context(line, words)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


def test_the_readme_lists_every_page_and_command():
    table = (ROOT / "README.md").read_text("utf-8").partition("## Manual")[2]
    assert set(re.findall(r"docs/[\w-]+\.md", table)) == {
        f"docs/{page.name}" for page in ROOT.glob("docs/*.md")
    }
    assert set(re.findall(r"`(\w+)", table)) >= set(typer.main.get_command(build_app()).commands)
