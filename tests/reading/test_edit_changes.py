"""Summaries, diffs and editors. No server."""

import json

import pytest
from msgspec.structs import asdict
from shared_data import shared

from kbquality.changes.editors import named_editor
from kbquality.changes.entity import EntityState, UnreadableEntityError
from kbquality.changes.summary import parse_summary
from kbquality.changes.survival import Survival
from kbquality.changes.text import TextState

SUMMARIES = {
    "/* wbsetclaim-create:2||1 */ [[Property:P31]]: [[Q5]], see [[Q6]]": {
        "action": "wbsetclaim-create",
        "content_type": "statement",
        "property": "P31",
        "value": "Q5",
    },
    "/* wbcreateclaim-create:1| */ [[Property:P569]]: 1952, as in [[Q6]]": {
        "property": "P569",
        "value": None,
    },
    "/* wbcreateclaim:1 */ p107": {"property": "P107"},
    "/* wbsetlabel-add:1|de-ch */ Berg": {"content_type": "text", "language": "de-ch"},
    "/* clientsitelink-remove:1||nlwiki */ Berg": {"content_type": "sitelink", "language": "nlwiki"},
    "/* wbeditentity-update-languages-and-other:0||3 */": {"content_type": "misc", "language": None},
    "/* wbteleport:1|x */": {"action": "wbteleport", "content_type": "misc"},
    "/* undo:0||12|Ada */ no": {"revert": ("undo", 12, "Ada", False)},
    "/* wbsetlabel-set:1|en */ Undid revision 12 by Ada": {"revert": None},
    "/* wbeditentity-update:0| */ #quickstatements; [[:toollabs:quickstatements/#/batch/9516|batch #9516]]": {
        "tool": "quickstatements",
        "batch": "quickstatements/9516",
    },
    "/* wbeditentity-update:0| */ ([[:toollabs:editgroups/b/OR/ab12|details]])": {"batch": "openrefine/ab12"},
}


@pytest.mark.parametrize("comment", SUMMARIES)
def test_summary(comment):
    parsed = asdict(parse_summary(comment, True))
    assert {name: parsed[name] for name in SUMMARIES[comment]} == SUMMARIES[comment]


def test_on_a_wikitext_page_the_comment_marks_hold_a_section():
    assert parse_summary("/* history */ typo", False).action is None


@pytest.mark.parametrize(
    ("name", "user_id", "kind"),
    [
        ("Ada", 1, "registered"),
        ("Botany", 2, "registered"),
        ("KrBot2", 3, "bot"),
        ("~2025-12345-6", 4, "temporary"),
        ("en>Alice", 0, "imported"),
        ("2001:db8::1", None, "ip"),
    ],
)
def test_kinds_of_editor(name, user_id, kind):
    assert named_editor(name, user_id).kind == kind


def snak(number):
    value = {"entity-type": "item", "numeric-id": number}
    return {"snaktype": "value", "datavalue": {"type": "wikibase-entityid", "value": value}}


def peak(**statement):
    return {
        "labels": {"en": {"language": "en", "value": "Peak"}},
        "aliases": {"en": [{"language": "en", "value": "Top"}]},
        "sitelinks": {"enwiki": {"title": "Peak", "badges": []}},
        "claims": {"P31": [{"id": "Q7$A", "rank": "normal", "mainsnak": snak(8502)} | statement]},
    }


def diff(*entities):
    """The values that the last entity added and removed."""
    state = EntityState()
    for entity in entities:
        found = state.advance(json.dumps(entity).encode())
    return sorted(each.value for each in found.added), sorted(each.value for each in found.removed)


def test_a_change_of_serialisation_is_no_change():
    main = ["value", 31, "wikibase-entityid", {"entity-type": "item", "numeric-id": 8502}]
    legacy = {
        "entity": "q7",
        "label": {"en": "Peak"},
        "description": [],
        "aliases": {"en": {"1": "Top"}},
        "links": {"enwiki": "Peak"},
        "claims": [{"m": main, "q": [], "g": "q7$a", "rank": 1, "refs": []}],
    }
    assert diff(legacy) == (["Peak", "Peak", "Q8502", "Top"], [])
    assert diff(legacy, peak()) == ([], [])


@pytest.mark.parametrize(
    "change",
    [
        {"rank": "preferred"},
        {"qualifiers": {"P1": [snak(1)]}},
        {"references": [{"snaks": {"P2": [snak(2)]}}]},
    ],
)
def test_any_change_to_a_statement_is_a_new_version(change):
    assert diff(peak(), peak(**change)) == (["Q8502"], ["Q8502"])


def test_a_redirect_ends_everything():
    assert diff(peak(), {"entity": "Q7", "redirect": "Q8"}) == (["Q8"], ["Peak", "Peak", "Q8502", "Top"])


def test_a_lexeme_has_parts():
    form = {"id": "L1-F1", "representations": {"en": {"value": "ran"}}, "claims": peak()["claims"]}
    lexeme = {
        "lemmas": {"en": {"value": "run"}},
        "language": "Q1860",
        "lexicalCategory": "Q24905",
        "claims": [],
    }
    assert diff(lexeme) == (["Q1860", "Q24905", "run"], [])
    assert diff(lexeme, lexeme | {"forms": [form]}) == (["Q8502", "ran"], [])


def test_class_links_go_by_the_best_rank():
    entity, state = peak(), EntityState()
    entity["claims"]["P31"].append({"id": "Q7$B", "rank": "preferred", "mainsnak": snak(8072)})
    state.advance(json.dumps(entity).encode())
    assert state.best_values("P31") == {"Q8072"}
    state.advance(json.dumps(peak(rank="deprecated")).encode())
    assert state.best_values("P31") == set()


def test_an_unreadable_revision_leaves_the_state_as_it_was():
    state, text = EntityState(), json.dumps(peak()).encode()
    state.advance(text)
    with pytest.raises(UnreadableEntityError):
        state.advance(b'{"labels": {}, "claims": {"P31": [{}]}}')
    found = state.advance(text)
    assert found.added == found.removed == []


def test_every_real_form_of_entity_is_read():
    paths = list(shared("wikidata/entities/legacy").glob("*.json"))
    assert len(paths) == 14
    for path in paths:
        assert EntityState().advance(path.read_bytes()).added, path.name


def test_a_text_diff_holds_only_what_changed():
    state = TextState("Kategorie")
    state.advance(b"The Alps are high.\nThey are old.\n[[Category:Hills]]")
    found = state.advance(b"The Alps are very high.\nThey are old.\n[[Kategorie:mountain_ranges|Alps]]")
    assert found.added == [[b"very"], [b"[[Kategorie:mountain_ranges|Alps]]"]]
    assert found.removed == [[b"[[Category:Hills]]"]]
    assert (found.categories_joined, found.categories_left) == ({"Mountain ranges"}, {"Hills"})


def test_three_edits_by_others_settle_what_survived():
    survival = Survival()
    edits = [("Ada", "abcd", ""), ("Ada", "", ""), ("Bo", "", "a"), ("Cy", "b", "b"), ("Bo", "", "")]
    settled = [survival.edit(n, user, n, set(new), set(gone)) for n, (user, new, gone) in enumerate(edits)]
    assert [[(each.revision, each.kept) for each in found] for found in settled] == [[]] * 4 + [[(0, 0.75)]]
