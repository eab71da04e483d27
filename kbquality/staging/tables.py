"""The graph's tables, declared once for the builder, the bulk importer, appends and the manual."""

from typing import Literal, NamedTuple

ColumnType = Literal["string", "long", "double", "boolean", "datetime"]


class Column(NamedTuple):
    name: str
    type: ColumnType
    description: str | None = None  # a column without one only links rows and is no property


class Link(NamedTuple):
    """A relationship for each row where both columns are set. An end is a node label and a column."""

    type: str
    start: tuple[str, str]
    end: tuple[str, str]


class Table(NamedTuple):
    name: str
    label: str | None  # of the node that each row makes
    key: str | None  # ROW numbers the rows of a table with no key of its own
    columns: list[Column]
    links: list[Link]

    @property
    def properties(self) -> list[Column]:
        return [column for column in self.columns if column.description]


ROW = "row"

USERS = Table(
    "users",
    "User",
    "key",
    [
        Column("key", "string", "Unique: the account's id if known, else its name or address"),
        Column("id", "long", "The account's id on the wiki"),
        Column("name", "string", "The name on the user's latest edit, or `(hidden)`"),
        Column("kind", "string", "ip, temporary, registered, bot, imported or hidden"),
        Column("last_edit", "datetime", "The time of the latest loaded edit"),
    ],
    [],
)

ITEMS = Table(
    "items",
    "Item",
    "id",
    [
        Column("id", "string", "`Q42`, `P31` or `L7`"),
        Column("name", "string", "Label and id, as a caption"),
        Column("label", "string", "Today's label: English, else `mul`, else the first language by code"),
        Column("page_id", "long", "Absent where no history gives it"),
        Column("title", "string", "The title of its page. Absent on an item that is only named as a value"),
        Column("datatype", "string", "The datatype of a property"),
    ],
    [],
)

PAGES = Table(
    "pages",
    "Page",
    "page_id",
    [
        Column("page_id", "long", "The page's id on the wiki; negative while it is known by title alone"),
        Column("title", "string", "The title in the file that holds the page's newest revision"),
        Column("namespace", "long", "0 for articles"),
    ],
    [],
)

_OWNER = [Column("item", "string"), Column("page", "long")]
_REVISION = ("Revision", "id")

REVISIONS = Table(
    "revisions",
    "Revision",
    "id",
    [
        *_OWNER,
        Column("user", "string"),
        Column("previous", "long"),
        Column("summary_item", "string"),
        Column("id", "long", "The revision's id on the wiki"),
        Column("time", "datetime", "When it was saved, in UTC"),
        Column("comment", "string", "The edit summary; absent when empty or hidden"),
        Column("position", "long", "Its place among the page's loaded revisions, from 0"),
        Column("parent_id", "long", "The parent that the source names"),
        Column("minor", "boolean", "True when marked as a minor edit"),
        Column("size", "long", "Bytes of content"),
        Column("sha1", "string", "Base 36: the source's, else the text's. Absent when unknown"),
        Column("digest", "long", "Equal for equal entities, however they were serialised"),
        Column("content", "string", "Absent when the content is loaded; else stub, lost or hidden"),
        Column("after_gap", "boolean", "True when its parent is not loaded"),
        Column("creates", "boolean", "True when it created the page"),
        Column("tags", "string", "Its change tags, sorted and joined by commas"),
        Column("reverted_by", "long", "The first edit that reverted it, as mediawiki_history reports"),
        Column("action", "string", "The key of Wikibase's automatic summary"),
        Column("content_type", "string", "On an item: text, statement, sitelink or misc"),
        Column("property", "string", "The property edited, by the summary or else the diff"),
        Column("value", "string", "The entity that the summary gives as the value"),
        Column("language", "string", "The language of the term edited, or the site of the sitelink"),
        Column("tool", "string", "The editing tool that the summary names"),
        Column("batch", "string", "The tool's batch, such as `quickstatements/9516`"),
        Column("claimed_revert", "string", "rollback, undo or restore, by its tags or else its summary"),
        Column("claimed_revision", "long", "The revision that a revert's summary names"),
        Column("claimed_user", "string", "The user that it names"),
        Column("claimed_good_faith", "boolean", "True when it calls the edit good faith"),
        Column(
            "mentions_item", "boolean", "True when it created the item or changed an item-valued statement"
        ),
        Column("added_text", "string", "Wikitext words added, a passage a line, up to 10,000 characters"),
        Column("removed_text", "string", "Wikitext words removed, likewise"),
        Column("kept", "double", "The share of what it added that outlived three edits by other people"),
        Column("kept_at", "datetime", "The time of the third of those edits"),
    ],
    [
        Link("MADE", ("User", "user"), _REVISION),
        Link("EDITS", _REVISION, ("Item", "item")),
        Link("EDITS", _REVISION, ("Page", "page")),
        Link("FOLLOWS", _REVISION, ("Revision", "previous")),
        Link("SUMMARY_NAMES", _REVISION, ("Item", "summary_item")),
    ],
)

_VERSION = [
    Column("added_by", "long"),
    Column("removed_by", "long"),
    Column("since", "datetime", "When it appeared, or its dump's date; absent if the source has no dates"),
    Column("until", "datetime", "When it went; absent while it stands"),
    Column("hash", "long", "Equal for versions with equal content"),
]
_PART = Column("part", "string", "The form or sense of a lexeme that it belongs to")

STATEMENTS = Table(
    "statements",
    "Statement",
    ROW,
    [
        *_OWNER,
        *_VERSION,
        Column("id", "string", "The statement's id, shared by its versions"),
        Column("property", "string", "`P31`"),
        Column("type", "string", "entity, string, time, quantity, somevalue, novalue or another value type"),
        Column(
            "value", "string", "An id, text, amount, `latitude,longitude` or time (00 past its precision)"
        ),
        Column("detail", "string", "JSON: the value's precision, unit, bounds, calendar, globe or language"),
        Column("rank", "string", "preferred, normal or deprecated"),
        Column("qualifiers", "string", "JSON: for each property, a list of `{type, value, detail}`"),
        Column("references", "string", "JSON: a list, each shaped like `qualifiers`"),
        Column("reference_count", "long", "The length of that list; absent if it is from a bare triple"),
        _PART,
        Column("value_item", "string"),
    ],
    [
        Link("HAS", ("Item", "item"), ("Statement", ROW)),
        Link("ADDED", ("Revision", "added_by"), ("Statement", ROW)),
        Link("REMOVED", ("Revision", "removed_by"), ("Statement", ROW)),
        Link("VALUE", ("Statement", ROW), ("Item", "value_item")),
    ],
)

TERMS = Table(
    "terms",
    "Term",
    ROW,
    [
        *_OWNER,
        *_VERSION,
        Column(
            "kind", "string", "label, description, alias, sitelink, redirect, category or a lexeme's part"
        ),
        Column("language", "string", "The language, or the site of a sitelink"),
        Column("value", "string", "The text or title"),
        Column("badges", "string", "A sitelink's badges, separated by spaces"),
        _PART,
    ],
    [
        Link("HAS_TERM", ("Item", "item"), ("Term", ROW)),
        Link("HAS_TERM", ("Page", "page"), ("Term", ROW)),
        Link("ADDED_TERM", ("Revision", "added_by"), ("Term", ROW)),
        Link("REMOVED_TERM", ("Revision", "removed_by"), ("Term", ROW)),
    ],
)

NAMES = Table(
    "names",
    None,
    None,
    [Column("revision", "long"), Column("item", "string")],
    [Link("NAMES", ("Revision", "revision"), ("Item", "item"))],
)

ITEM_LINKS = Table(
    "item_links",
    None,
    None,
    [Column(name, "string") for name in ("item", "instance_of", "subclass_of", "redirects_to")],
    [
        Link(name.upper(), ("Item", "item"), ("Item", name))
        for name in ("instance_of", "subclass_of", "redirects_to")
    ],
)

LOG_EVENTS = Table(
    "log_events",
    "LogEvent",
    "key",
    [
        Column("key", "string", "Unique: type, time and target"),
        Column("name", "string", "Action and target, as a caption"),
        Column("id", "long", "The log entry's id on the wiki"),
        Column("type", "string", "block or rights"),
        Column("action", "string", "block, reblock, unblock, rights, autopromote or unknown"),
        Column("time", "datetime", "When it happened, in UTC"),
        Column("target", "string", "The `name` of a user, or a range of addresses"),
        Column("until", "datetime", "When a block ends; absent if never or unknown"),
        Column("groups", "string", "The target's groups afterwards, joined by commas"),
        Column("old_groups", "string", "Those before"),
        Column("bot", "boolean", "True when either holds the bot group"),
    ],
    [],
)

FLAGS = Table("flags", None, None, [Column("user", "string"), Column("flagged", "boolean")], [])

# The next three amend what an earlier load wrote, so a bulk import has none of them.
ENDINGS = Table(
    "endings",
    None,
    None,
    [*_OWNER, Column("hash", "long"), Column("removed_by", "long"), Column("until", "datetime")],
    [],
)
SURVIVALS = Table(
    "survivals",
    None,
    None,
    [Column("id", "long"), Column("kept", "double"), Column("kept_at", "datetime")],
    [],
)
REBUILT = Table("rebuilt", None, None, _OWNER, [])

# The first revision that the load wrote on each page: labelling starts there.
STARTS = Table("starts", None, None, [Column("id", "long")], [])

# In the order of an append.
APPENDED = [USERS, ITEMS, PAGES, REVISIONS, SURVIVALS, ENDINGS, STATEMENTS, TERMS, NAMES, ITEM_LINKS]
# Merged over Bolt even after a bulk import, as their rows repeat across batches.
MERGED = [LOG_EVENTS, FLAGS]
ALL = [REBUILT, *APPENDED, *MERGED, STARTS]

# Besides each table's key.
INDEXES = [("User", "name"), ("User", "flagged"), ("LogEvent", "target"), ("LogEvent", "bot")]
