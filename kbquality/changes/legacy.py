"""Turns the entity JSON that Wikidata stored until 2014 into today's shape."""

from typing import Any

_RANKS = {0: "deprecated", 1: "normal", 2: "preferred"}


def modernised(legacy: dict[str, Any]) -> dict[str, Any]:
    claims: dict[str, list[dict[str, Any]]] = {}
    for claim in _items(legacy.get("claims") or legacy.get("statements")):
        statement = _statement(claim)
        claims.setdefault(statement["mainsnak"]["property"], []).append(statement)
    return {
        "datatype": legacy.get("datatype"),
        "labels": {language: {"value": text} for language, text in _pairs(legacy.get("label"))},
        "descriptions": {language: {"value": text} for language, text in _pairs(legacy.get("description"))},
        "aliases": {
            language: [{"value": text} for text in _items(texts)]
            for language, texts in _pairs(legacy.get("aliases"))
        },
        "sitelinks": {site: _sitelink(link) for site, link in _pairs(legacy.get("links"))},
        "claims": claims,
    }


def _statement(claim: dict[str, Any]) -> dict[str, Any]:
    return {
        "id": claim.get("g"),
        "rank": _RANKS.get(claim.get("rank", 1), "normal"),
        "mainsnak": _snak(claim["m"]),
        "qualifiers": _snaks(claim.get("q")),
        "references": [{"snaks": _snaks(reference)} for reference in _items(claim.get("refs"))],
    }


def _snaks(snaks: Any) -> dict[str, list[dict[str, Any]]]:
    grouped: dict[str, list[dict[str, Any]]] = {}
    for snak in map(_snak, _items(snaks)):
        grouped.setdefault(snak["property"], []).append(snak)
    return grouped


def _snak(snak: list[Any]) -> dict[str, Any]:
    kind, number, *value = snak
    datavalue = dict(zip(("type", "value"), value, strict=False))
    return {"snaktype": kind, "property": f"P{number}", "datavalue": datavalue}


def _sitelink(link: Any) -> dict[str, Any]:
    return {"title": link} if isinstance(link, str) else {"title": link["name"], "badges": link.get("badges")}


def _items(collection: Any) -> list[Any]:
    """PHP writes a list with holes as an object."""
    return list(collection.values() if isinstance(collection, dict) else collection or ())


def _pairs(mapping: Any) -> list[tuple[str, Any]]:
    """PHP writes an empty object as a list."""
    return list(mapping.items()) if mapping else []
