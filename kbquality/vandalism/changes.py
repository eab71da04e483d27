"""What an edit removed and added, with labels in place of ids."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from kbquality.display import names_of
from kbquality.store import Loaded

Names = Callable[[Iterable[str]], dict[str, str]]
_MAX_CELL_CHARACTERS = 2000


def read_changes(
    loaded: Loaded, ids: list[int], more_names: Names | None = None
) -> dict[int, dict[str, str]]:
    """`page`, `removed` and `added` for each revision whose change is known.

    `more_names` is asked about the entities that have no label in the store.
    """
    changes = loaded.graph.rows("corpus/changes", ids=ids)
    versions = [version for change in changes for version in change["versions"]]
    properties = {each["property"]: each["property"] for each in versions if "property" in each}
    names = properties | names_of(loaded, [*properties, *(each["value"] for each in versions)])
    if more_names:
        names |= more_names(key for key, name in names.items() if key == name)
    return {
        change["revision_id"]: {"page": change["page"]}
        | {side: _side(change, side, names) for side in ("removed", "added")}
        for change in changes
    }


def _side(change: dict[str, Any], side: str, names: dict[str, str]) -> str:
    versions = [each for each in change["versions"] if each["added"] == (side == "added")]
    text = change[f"{side}_text"] or "\n".join(_in_words(version, names) for version in versions)
    return text if len(text) <= _MAX_CELL_CHARACTERS else f"{text[:_MAX_CELL_CHARACTERS]}…"


def _in_words(version: dict[str, Any], names: dict[str, str]) -> str:
    if "kind" in version:
        return f"{version['kind']} [{version['language']}]: {version['value']}"
    extras = [] if version["rank"] == "normal" else [version["rank"]]
    extras += [f"{key} {value}" for key, value in json.loads(version.get("detail", "{}")).items()]
    qualifiers = json.loads(version.get("qualifiers", "{}"))
    extras += [f"{name} = {each['value']}" for name, values in qualifiers.items() for each in values]
    if version["reference_count"]:
        extras.append(f"{version['reference_count']} reference(s)")
    subject, value = (names.get(version[key], version[key]) for key in ("property", "value"))
    return f"{subject}: {value}" + (f" ({', '.join(extras)})" if extras else "")
