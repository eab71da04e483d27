"""What an edit summary says: Wikibase's auto-comment, the tool batch, and a claim to revert."""

import re
from functools import lru_cache

import msgspec

from kbquality.changes.revert_summary import RevertClaim, revert_claim

_AUTO_COMMENT = re.compile(r"/\* *([a-z][a-z0-9-]*)(?::(.*?))? *(?:\*/|$)", re.DOTALL)
_STATEMENT = re.compile(r"\[\[(?:Property:)(P\d+)(?:\|[^\]]*)?\]\](?:: (.*))?", re.IGNORECASE | re.DOTALL)
_ENTITY_LINK = re.compile(r"\[\[(?:Item:|Property:|Lexeme:)?([QPL]\d+(?:-[FS]\d+)?)(?:\|[^\]]*)?\]\]", re.I)
_EARLY_PROPERTY = re.compile(r"\s*(p\d+)\b", re.IGNORECASE)
_PAPER_MENTION = re.compile(r"\[\[Property:.*\]\].*\[\[Q")
_FIRST_ITEM = re.compile(r"\[\[(Q\d+)")

_CONTENT_TYPES = {
    "text": ("wbsetlabel", "wbsetdescription", "wbsetaliases", "wbeditentity-update-languages"),
    "statement": (
        *("wbsetclaim", "wbcreateclaim", "wbremoveclaims", "wbsetstatementrank", "wbeditentity-statements"),
        *("wbsetreference", "wbremovereferences", "wbsetqualifier", "wbremovequalifiers"),
    ),
    "sitelink": ("wbsetsitelink", "wblinktitles", "clientsitelink"),
}

# Tool and pattern. The group, where there is one, is the batch's id.
_TOOLS = [
    ("quickstatements", r"quickstatements/#/batch/(\d+)"),
    ("quickstatements", r"#mode=batch&(?:amp;)?batch=(\d+)"),
    ("quickstatements", r"#temporary_batch_(\d+)"),
    ("quickstatements", r"#quickstatements"),
    ("petscan", r"#petscan"),
    ("mix'n'match", r"#mix'n'match"),
]
_TOOL_PATTERNS = [(tool, re.compile(pattern)) for tool, pattern in _TOOLS]
_EDIT_GROUP = re.compile(r"editgroups/b/(\w+)/([\w-]+)")
BATCH_UNDO = "editgroups-undo"
_EDIT_GROUP_TOOLS = {
    "OR": "openrefine",
    "EG": BATCH_UNDO,
    "QSv2": "quickstatements",
    "QSv2T": "quickstatements",
}


class Summary(msgspec.Struct, gc=False):
    action: str | None = None
    content_type: str | None = None
    property: str | None = None
    value: str | None = None  # only an entity's id can be told from the editor's own words
    language: str | None = None  # the site, for a sitelink
    tool: str | None = None
    batch: str | None = None
    first_item: str | None = None  # the item that Luggen et al. count as mentioned
    revert: RevertClaim | None = None


@lru_cache(maxsize=8192)
def parse_summary(comment: str, on_entity: bool) -> Summary:
    """On a wikitext page /* ... */ is a section's name, so auto-comments are read only on entities."""
    summary = Summary()
    if "#" in comment or "editgroups" in comment:
        summary.tool, summary.batch = _tool(comment)
    auto = _AUTO_COMMENT.match(comment) if on_entity else None
    if auto:
        _read_auto_comment(summary, auto[1], (auto[2] or "").split("|"), comment[auto.end() :])
    else:
        summary.revert = revert_claim(comment)
    if on_entity and "[[Q" in comment and _PAPER_MENTION.search(comment):
        first = _FIRST_ITEM.search(comment)
        summary.first_item = first and first[1]
    return summary


def _read_auto_comment(summary: Summary, action: str, arguments: list[str], text: str) -> None:
    summary.action = action
    summary.content_type = _content_type(action)
    if summary.content_type == "statement":
        if statement := _STATEMENT.search(text):
            summary.property = statement[1].upper()
            link = _ENTITY_LINK.match(statement[2] or "")
            summary.value = link and link[1].upper()
        elif early := _EARLY_PROPERTY.match(text):
            summary.property = early[1].upper()
    elif action in ("undo", "restore"):
        revision, user = [*arguments[2:4], "", ""][:2]
        if revision.isdecimal() and len(revision) < 18:
            summary.revert = RevertClaim(action, int(revision), user or None)
    elif summary.content_type != "misc":
        language = next(filter(None, arguments[1:3]), "")
        summary.language = language if re.fullmatch(r"[a-z][\w-]*", language) else None


@lru_cache(maxsize=1024)
def _content_type(action: str) -> str:
    if "-and-other" in action:
        return "misc"
    return next((name for name, actions in _CONTENT_TYPES.items() if action.startswith(actions)), "misc")


def _tool(comment: str) -> tuple[str | None, str | None]:
    if group := _EDIT_GROUP.search(comment):
        tool = _EDIT_GROUP_TOOLS.get(group[1], group[1].lower())
        return tool, f"{tool}/{group[2]}"
    for tool, pattern in _TOOL_PATTERNS:
        if found := pattern.search(comment):
            return tool, f"{tool}/{found[1]}" if pattern.groups else None
    return None, None
