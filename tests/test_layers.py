"""Imports follow the flow of data that docs/architecture.md draws."""

import ast
from pathlib import Path

import kbquality

PACKAGE = Path(kbquality.__file__).parent
# Each may import only from the lines before its own.
LAYERS = [
    "errors progress phrases",
    "arguments locks outputs",
    "sources",
    "changes remote simulation completeness",
    "staging",
    "graph",
    "store",
    "display loader overview querying",
    "classes backups",
    "vandalism reputation load_options",
    "gathering risk",
    "loading",
    "demonstration",
    "views",
    "exports patrol",
    "cli __init__",
]
RANK = {name: rank for rank, names in enumerate(LAYERS) for name in names.split()}


def imports():
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((part, f"{prefix}{each.name}".split(".")) for each in node.names)


def test_no_part_imports_from_a_later_one():
    own = {(part, name[1]) for part, name in imports() if name[0] == "kbquality" and name[1:]}
    assert {(part, other) for part, other in own if part != other and RANK[other] >= RANK[part]} == set()


def test_only_the_graph_knows_neo4j():
    assert {part for part, name in imports() if name[0] == "neo4j"} == {"graph"}
