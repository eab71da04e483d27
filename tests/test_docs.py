"""The manual against the product. Run this file to write its generated parts anew."""

import re
import shlex
from pathlib import Path

import pytest
import typer

import kbquality
from kbquality.cli import app
from kbquality.graph import queries
from kbquality.risk.features import GROUPS
from kbquality.risk.model import TEXT_FEATURES
from kbquality.staging import tables

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def contexts(command=None, name="kbq", parent=None):
    """A context for each command that does work."""
    command = command or typer.main.get_command(app)
    context = command.context_class(command, parent, name, terminal_width=110, max_content_width=110)
    children = getattr(command, "commands", None)
    if children is None:
        return [context]
    return [each for name, child in children.items() for each in contexts(child, name, context)]


def markdown_table(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def generated():
    questions = [queries.named(name) for name in queries.names() if name.startswith("questions/")]
    rows = [
        (
            f"`{each.name.removeprefix('questions/')}`",
            each.question.partition("?")[0] + "?",
            ", ".join(each.defaults),
        )
        for each in questions
    ]
    properties = [
        markdown_table(
            [f"`:{table.label}`", "Type", "Is"], [(f"`{name}`", *rest) for name, *rest in table.properties]
        )
        for table in (*tables.APPENDED, tables.LOG_EVENTS)
        if table.label
    ]
    helps = [f"## {each.command_path}\n\n```\n{each.get_help()}\n```" for each in contexts()]
    groups = {
        title: [(f"`{each.name}`", each.sentence, "alone" * each.alone) for each in group]
        for title, group in GROUPS.items()
    }
    learned = [(f"`{name}`", sentence, "alone") for name, sentence in TEXT_FEATURES.items()]
    features = [
        f"## {title}\n\n{markdown_table(['Name', 'Is', ''], listed)}"
        for title, listed in ({"Worked out from the text in training": learned} | groups).items()
    ]
    return {
        ("features.md", "features"): "\n\n".join(features),
        ("graph.md", "questions"): markdown_table(["Name", "Question", "Parameters"], rows),
        ("graph.md", "properties"): "\n\n".join(properties),
        ("commands.md", "help"): "\n\n".join(helps),
    }


def refreshed(page, part, text):
    before = (ROOT / "docs" / page).read_text(encoding="utf-8")
    pattern = re.compile(f"(?<=<!-- {part} -->\n).*(?=<!-- /{part} -->)", re.DOTALL)
    assert pattern.search(before)
    return before, pattern.sub(lambda _: text + "\n", before)


def test_generated_parts_are_current():
    for (page, part), text in generated().items():
        before, after = refreshed(page, part, text)
        assert before == after, "run: python tests/test_docs.py"


def test_the_diagram_has_every_relationship():
    diagram = (ROOT / "docs/graph.md").read_text(encoding="utf-8").split("```")[1]
    declared = {link.type for table in tables.APPENDED for link in table.links}
    assert set(re.findall(r"\b[A-Z_]{3,}\b", diagram)) == declared | {"REVERTS"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_parse_and_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    commands = {each.command_path: each for each in contexts()}
    for line in re.findall(r"^kbq [^|\n]*$", text, re.MULTILINE):
        words = shlex.split(line.partition(" > ")[0], comments=True)
        size = 2 if " ".join(words[:2]) in commands else 3
        assert commands[" ".join(words[:size])].command.make_context("kbq", words[size:]).params
    assert set(re.findall(r"\bkbquality\.(\w+)\(", text)) <= set(kbquality.__all__)
    assert [
        link for link in re.findall(r"\]\(([\w./]+\.md)", text) if not (page.parent / link).exists()
    ] == []


def test_every_public_name_is_in_the_manual():
    manual = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    assert [
        name for name in kbquality.__all__ if f"`{name}" not in manual or not getattr(kbquality, name)
    ] == []


if __name__ == "__main__":
    for (page, part), text in generated().items():
        (ROOT / "docs" / page).write_text(refreshed(page, part, text)[1], encoding="utf-8")
