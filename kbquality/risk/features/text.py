"""The summary, and the text that the edit added and removed."""

from collections.abc import Callable

from rapidfuzz import process
from rapidfuzz.distance import Indel

from kbquality.risk.arrays import Numbers, only, ratio
from kbquality.risk.edits import Edits
from kbquality.risk.features.declaring import (
    Feature,
    Unit,
    column,
    earlier_edits,
    earlier_reverts,
    revert_rate,
)
from kbquality.risk.texts import Texts

_LAST_ASCII, _LAST_LATIN = 0x7F, 0x24F


def similarity(one: Texts, other: Texts) -> Numbers:
    scores = process.cpdist(one.strings, other.strings, scorer=Indel.normalized_similarity)
    return only((one.lengths > 0) & (other.lengths > 0), scores)


def _text(name: str, sentence: str, measure: Callable[[Texts], Numbers], unit: Unit = "number") -> Feature:
    side = name.partition("_")[0]
    return Feature(
        name, sentence, lambda edits: only(edits["has_diff"], measure(edits.text(side))), unit, alone=True
    )


def _gain(name: str, what: str, measure: Callable[[Texts], Numbers]) -> Feature:
    def gained(edits: Edits) -> Numbers:
        return only(edits["has_diff"], measure(edits.text("added")) - measure(edits.text("removed")))

    return Feature(f"{name}_gained", f"{what} gained", gained, alone=True)


def _capitals(texts: Texts) -> Numbers:
    return ratio(texts.count("upper"), texts.count("upper", "lower"))


def _like_last_summary(edits: Edits) -> Numbers:
    return similarity(edits.text("remark"), edits.previous_text("remark"))


def _removed_age(edits: Edits) -> Numbers:
    return edits.since(
        edits.history.edits("page added").seen(edits.keys("page removed"), edits.places).last()
    )


FEATURES = [
    Feature("comment_length", "length of the summary", lambda e: e.text("comment").lengths, alone=True),
    Feature(
        "remark_length",
        "length of the summary without its automatic part",
        lambda e: e.text("remark").lengths,
        alone=True,
    ),
    Feature(
        "comment_has_section",
        "the summary names a section or an action",
        lambda e: e.keys("section") != 0,
        "flag",
        alone=True,
    ),
    Feature(
        "remark_capitals",
        "capitals in the summary",
        lambda e: _capitals(e.text("remark")),
        "share",
        alone=True,
    ),
    Feature(
        "remark_markup",
        "markup in the summary",
        lambda e: e.text("remark").share("markup"),
        "share",
        alone=True,
    ),
    Feature("remark_like_previous", "likeness to the page's last summary", _like_last_summary, "share"),
    column("claims_revert", "the summary says that it reverts", "flag", alone=True),
    column("minor", "it is marked as minor", "flag"),
    Feature("by_tool", "it was made with a tool", lambda e: e.text("tool").lengths > 0, "flag"),
    earlier_edits("remark_uses", "remark", "earlier uses of this summary"),
    revert_rate("remark_risk", "remark", "edits with this summary"),
    revert_rate("tags_risk", "tags", "edits with these tags"),
    column("added_size", "characters added", alone=True),
    column("removed_size", "characters removed", alone=True),
    _text("added_passages", "passages added", lambda t: t.occurrences("\n") + (t.lengths > 0)),
    _text("removed_passages", "passages removed", lambda t: t.occurrences("\n") + (t.lengths > 0)),
    _text("added_words", "words added", Texts.words),
    _text("added_capitals", "capitals among the added letters", _capitals, "share"),
    _text(
        "added_capital_words",
        "added words that start with a capital",
        lambda t: ratio(t.words("upper"), t.words()),
        "share",
    ),
    _text(
        "added_letters", "letters in the added text", lambda t: t.share("upper", "lower", "letter"), "share"
    ),
    _text("added_digits", "digits in the added text", lambda t: t.share("digit"), "share"),
    _text("added_spaces", "spaces in the added text", lambda t: t.share("space"), "share"),
    _text("added_punctuation", "punctuation in the added text", lambda t: t.share("punctuation"), "share"),
    _text("added_symbols", "symbols in the added text", lambda t: t.share("symbol"), "share"),
    _text("added_markup", "markup in the added text", lambda t: t.share("markup"), "share"),
    _text("added_not_ascii", "added characters outside ASCII", lambda t: t.share_past(_LAST_ASCII), "share"),
    _text(
        "added_not_latin",
        "added characters outside the Latin script",
        lambda t: t.share_past(_LAST_LATIN),
        "share",
    ),
    _text("added_longest_word", "length of the longest word added", Texts.longest_word),
    _text("added_longest_repeat", "longest run of one character added", Texts.longest_repeat),
    _text("removed_markup", "markup in the removed text", lambda t: t.share("markup"), "share"),
    _text("removed_digits", "digits in the removed text", lambda t: t.share("digit"), "share"),
    _gain("markup", "characters of markup", lambda t: t.count("markup")),
    _gain("links", "wiki links", lambda t: t.occurrences("[[")),
    _gain("templates", "templates", lambda t: t.occurrences("{{")),
    _gain("footnotes", "footnotes", lambda t: t.occurrences("<ref")),
    _gain("urls", "web addresses", lambda t: t.occurrences("://")),
    _gain("exclamations", "exclamation marks", lambda t: t.occurrences("!")),
    Feature(
        "added_like_removed",
        "likeness of the added and the removed text",
        lambda e: similarity(e.text("added"), e.text("removed")),
        "share",
        alone=True,
    ),
    earlier_edits("added_before", "added", "earlier edits that added this very text"),
    earlier_reverts("added_reverted", "added", "reverted edits that added this very text"),
    earlier_reverts("removal_reverted", "page removed", "reverted edits that removed this very text here"),
    Feature("removed_age", "time since this very text was added", _removed_age, "seconds"),
]
