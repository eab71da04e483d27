"""What an edit did to an item, and how usual that is."""

from kbquality.risk.arrays import Numbers, keys_of, only, ratio
from kbquality.risk.edits import Edits
from kbquality.risk.features.declaring import Feature, column, earlier_edits, earlier_reverts, revert_rate
from kbquality.risk.features.text import similarity


def _is(column_name: str, value: str, name: str, sentence: str) -> Feature:
    return Feature(
        name, sentence, lambda e: only(e[column_name].astype(bool), e[column_name] == value), "flag"
    )


def _share_in_class(edits: Edits, subject: str, among: str) -> Numbers:
    return ratio(edits.earlier(subject).count(), edits.earlier(among).count())


FEATURES = [
    *(
        _is("part", part, f"edits_{part}", f"it changes {article} {part}")
        for article, part in (
            ("a", "statement"),
            ("a", "label"),
            ("a", "description"),
            ("an", "alias"),
            ("a", "sitelink"),
        )
    ),
    _is("value_type", "entity", "value_is_item", "the value is an item"),
    _is("value_type", "string", "value_is_text", "the value is a text or an identifier"),
    Feature(
        "in_english",
        "it changes an English term",
        lambda e: only(e["on_item"], e.keys("subject") == keys_of(["en"])),
        "flag",
    ),
    column("statements_added", "statements added"),
    column("statements_removed", "statements removed"),
    column("statements_amended", "statements that kept their value but changed otherwise"),
    column("terms_added", "terms and sitelinks added"),
    column("terms_removed", "terms and sitelinks removed"),
    column("references_gained", "references gained"),
    column("old_references", "references of the value that went"),
    Feature(
        "old_value_age",
        "how long the value that went had stood",
        lambda e: e["time"] - e["old_since"],
        "seconds",
    ),
    column("number_moved", "how far the number moved, in powers of e"),
    column("years_moved", "years that the date moved"),
    column("degrees_moved", "degrees that the place moved"),
    Feature(
        "added_like_label",
        "likeness of the new value to the item's label",
        lambda e: similarity(e.text("added"), e.text("label")),
        "share",
    ),
    revert_rate("action_risk", "action", "this kind of edit"),
    earlier_edits("subject_edits", "subject", "earlier edits to this property or language"),
    revert_rate("subject_risk", "subject", "this property or language"),
    earlier_edits("subject_edits_here", "page subject", "earlier edits to this property or language here"),
    revert_rate("subject_risk_here", "page subject", "this property or language here", pull=3),
    Feature(
        "subject_idle",
        "time since this property or language was edited here",
        lambda e: e.since(e.earlier("page subject").last()),
        "seconds",
    ),
    Feature(
        "subject_in_class",
        "this property's share of the edits in the item's class",
        lambda e: _share_in_class(e, "group subject", "group"),
        "share",
    ),
    Feature(
        "value_in_class",
        "this value's share of those edits",
        lambda e: _share_in_class(e, "group value", "group subject"),
        "share",
    ),
    earlier_edits("value_uses", "value", "earlier edits that set this value"),
    earlier_reverts("value_reverted", "value", "reverted edits that set this value"),
    earlier_reverts("value_reverted_here", "page value", "reverted edits that set this value here"),
    earlier_reverts("old_value_defended", "page old_value", "reverted edits that took this value away here"),
]
