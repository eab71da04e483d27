"""Revert wordings in English, German and Spanish, old and new.

A wording is only a claim. cypher/labels/named_reverts.cypher checks it against the history.
"""

import re
from typing import NamedTuple


class RevertClaim(NamedTuple):
    kind: str | None  # None: the wording is unknown, but the summary links to someone's contributions
    revision: int | None  # the one undone, or for a restore the one brought back
    user: str | None
    good_faith: bool = False


_LINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]")
# The special page's name differs by language, but the link always shows the name that it ends in.
_CONTRIBUTIONS = re.compile(r"\[\[:?[^\[\]|:]+:[^\[\]|/]+/([^\[\]|]+)\|([^\[\]]+)\]\]")
_NUMBER = r"#?(\d{1,15})\b"
_WORDINGS = [
    ("undo", rf"\bUnd(?:o|id) (?:imported |good faith )?(?:revision|edit) {_NUMBER}"),
    ("undo", rf"\bÄnderung {_NUMBER} von .* rückgängig gemacht"),
    ("undo", rf"\b(?:Deshecha la edición|Se ha deshecho la revisión|Deshacer la modificación) {_NUMBER}"),
    ("restore", rf"\b(?:Restored?|Revert(?:ed)? to) revision {_NUMBER}(?!-)"),
    ("restore", rf"\bwurden? verworfen und die Version {_NUMBER}"),
]
_ROLLBACKS = [
    r"\bRevert(?:ed|ing) (?:\d+ |one )?(?:(?:good[ -]faith|possible|pending) )?"
    r"(?:edit\(s\)|edits?|vandalism) (?:by|of) (.+?)(?: \(|:? to |, changed back| identified as|: |$)",
    r"\bÄnderung(?:en)? von (.+?) (?:\(.*\) )?"
    r"(?:wurden? auf die letzte Version|rückgängig gemacht und letzte)",
    r"\bRevertid[oa]s? (?:los cambios|las modificaciones|una edición|\d+ edici(?:ón|ones)) "
    r"(?:de buena fe )?(?:de|realizadas? por) (.+?)(?: \(| a la última|: |$)",
]
_WORDING_PATTERNS = [(kind, re.compile(pattern, re.IGNORECASE)) for kind, pattern in _WORDINGS]
_ROLLBACK_PATTERNS = [re.compile(pattern, re.IGNORECASE) for pattern in _ROLLBACKS]
_GOOD_FAITH = re.compile(r"good[ -]faith|\bAGF\b|buena fe|gutgläubig", re.IGNORECASE)
_WORTH_READING = re.compile(r"revert|und[oi]|restor|änderung|desh[ae]|/.*\|", re.IGNORECASE)
_LONGEST_SUMMARY = 2000  # MediaWiki cuts at 500 characters; longer text would only slow the patterns


def knows_wordings(language: str | None) -> bool:
    return (language or "en").partition("-")[0] in ("en", "de", "es")


def revert_claim(comment: str) -> RevertClaim | None:
    comment = comment[:_LONGEST_SUMMARY]
    if not _WORTH_READING.search(comment):
        return None
    words = " ".join(_LINK.sub(r"\1", comment).split())
    links = ((target.replace("_", " "), shown) for target, shown in _CONTRIBUTIONS.findall(comment))
    linked = next((name for name, shown in links if name == shown and not name.isdecimal()), None)
    good_faith = bool(_GOOD_FAITH.search(words))
    for kind, pattern in _WORDING_PATTERNS:
        if found := pattern.search(words):
            return RevertClaim(kind, int(found[1]), linked, good_faith)
    for pattern in _ROLLBACK_PATTERNS:
        if found := pattern.search(words):
            named = found[1].rstrip(".")
            return RevertClaim(
                "rollback", None, linked if linked and named.startswith(linked) else named, good_faith
            )
    if linked is None:
        return None
    number = re.search(rf"(?<![\w.]){_NUMBER}(?![.\w]\w)", words.replace(linked, ""), re.ASCII)
    return RevertClaim(None, int(number[1]) if number else None, linked, good_faith)


def kind_by_tags(tags: tuple[str, ...], worded: str | None) -> str | None:
    """The wiki's own tags come before the kind that a summary claims. A restore has no tag of its own."""
    if "mw-rollback" in tags:
        return "rollback"
    if "mw-undo" in tags:
        # Twinkle restores by undoing, and the revision that it names is the good one.
        return "restore" if worded == "restore" else "undo"
    return None if "mw-manual-revert" in tags and worded == "rollback" else worded
