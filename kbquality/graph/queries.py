"""The files of cypher/, by name.

A file's first line is its question. A parameter is written as a comment before its default, as in
`/*$item*/"Q42"`, so that the file also runs as it stands. Here that becomes `$item`.
"""

import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).resolve().parents[1]
# Inside the package in a wheel, beside it in a checkout.
FOLDER = next(path for path in (_PACKAGE / "cypher", _PACKAGE.parent / "cypher") if path.is_dir())
_PARAMETER = re.compile(r'/\*\$(\w+)\*/("[^"]*"|\[[^\]]*\]|\{\}|[\w.-]+)')


@dataclass(frozen=True)
class NamedQuery:
    name: str
    question: str
    defaults: dict[str, Any]
    text: str


def names() -> list[str]:
    return sorted(path.relative_to(FOLDER).with_suffix("").as_posix() for path in FOLDER.rglob("*.cypher"))


@cache
def named(name: str) -> NamedQuery:
    return parse(name, (FOLDER / f"{name}.cypher").read_text(encoding="utf-8"))


def parse(name: str, text: str) -> NamedQuery:
    defaults = {parameter: json.loads(value) for parameter, value in _PARAMETER.findall(text)}
    question = text.partition("\n")[0].removeprefix("// ")
    return NamedQuery(name, question, defaults, _PARAMETER.sub(r"$\1", text))
