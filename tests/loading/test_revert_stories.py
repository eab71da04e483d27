"""Short stories on a real Neo4j. Each has a page of its own, and the stories of one wiki share a load."""

import re

import pytest
from snapshots import rows

import kbquality
from kbquality.simulation.wiki import SimulatedWiki

VISITOR = "192.0.2.7"


def linked(user, page="Special:Contributions"):
    return f"[[{page}/{user}|{user}]]"


def damaged(page, edits=1, vandal=VISITOR):
    """Position 0 is good, and the next are the vandal's."""
    page.save("Ada", "good")
    for number in range(edits):
        page.save(vandal, f"bad {number}")
    return page


class Told:
    """What the graph says of a page, by position: {(revert, undone): (kind, exact)} and the two labels."""

    def __init__(self, store, page):
        place = {edit.id: position for position, edit in enumerate(page.edits)}
        links = "MATCH (a)-[r:REVERTS]->(b) WHERE a.id IN $ids RETURN a.id, b.id, r.kind, r.exact"
        self.reverts = {(place[a], place[b]): (k, e) for a, b, k, e in rows(store, links, ids=list(place))}
        self.reverted, self.vandalism = (
            {place[id] for (id,) in rows(store, f"MATCH (r:{label}) RETURN r.id") if id in place}
            for label in ("Reverted", "Vandalism")
        )


ROLLBACK, UNDO, RESTORE, MANUAL = (("rollback", True), ("undo", True), ("restore", True), ("manual", True))
STORIES = {}


def story(reverts, reverted=(), vandalism=(), item=False):
    def register(tell):
        STORIES[tell.__name__] = tell, item, (reverts, set(reverted), set(vandalism))

    return register


@story({(3, 1): ROLLBACK, (3, 2): ROLLBACK}, {1, 2}, {1, 2})
def rollback_undoes_the_whole_run(page):
    damaged(page, 2).rollback("Bo")


@story({(2, 1): UNDO}, {1})
def undo_is_not_vandalism(page):
    damaged(page).undo("Bo")


@story({(3, 1): ("undo", False)}, {1})
def undo_leaves_later_edits(page):
    bad = damaged(page).edits[-1]
    page.save("Cy", "bad 0 and more")
    page.save("Bo", "good and more", f"Undid revision {bad.id} by {linked(VISITOR)}")


@story({(3, 1): RESTORE, (3, 2): RESTORE}, {1, 2})
def restore_undoes_several_editors(page):
    damaged(page).save("Cy", "worse")
    page.restore("Bo", page.edits[0])


@story({(3, 2): ROLLBACK, (4, 1): RESTORE, (4, 2): RESTORE, (4, 3): RESTORE}, {1, 2}, {2})
def restoring_further_back_keeps_the_rollback(page):
    damaged(page).save("Cy", "worse")
    page.rollback("Bo")
    page.restore("Bo", page.edits[0])


@story({(2, 1): MANUAL}, {1})
def silent_revert(page):
    damaged(page).save("Bo", "good")


@story({(2, 1): MANUAL}, {1})
def rollback_wording_from_a_visitor(page):
    damaged(page).rollback("192.0.2.8")


@story({})
def rollback_wording_that_restores_nothing(page):
    damaged(page).save("Mallory", "other", f"Reverted edits by {linked(VISITOR)} to last revision by Ada")


@story({})
def undo_wording_that_names_another_pages_edit(page):
    damaged(page).save("Mallory", "other", f"Undid revision 1 by {linked(VISITOR)}")


@story({(2, 1): ROLLBACK}, {1})
def good_faith_is_not_vandalism(page):
    damaged(page).save("Bo", "good", f"Reverted [[WP:AGF|good faith]] edits by {linked(VISITOR)}: unsourced")


@story({(2, 1): ROLLBACK})
def self_revert_labels_nobody(page):
    damaged(page, vandal="Bo").rollback("Bo")


@story({})
def move_and_protection(page):
    page.save("Ada", "good")
    page.save("Bo", "good", "Bo moved page [[A]] to [[B]]")
    page.save("Cy", "good", "Protected")


@story({(3, 1): MANUAL}, {1})
def protection_between_is_not_undone(page):
    damaged(page).save("Cy", "bad 0", "Protected")
    page.save("Bo", "good")


@story({(2, 1): ROLLBACK, (3, 2): MANUAL, (4, 3): ROLLBACK}, {1, 3}, {1, 3})
def vandal_rollback_vandal_rollback(page):
    damaged(page).rollback("Bo")
    page.save(VISITOR, "bad 0")
    page.rollback("Bo")


@story({(2, 1): ROLLBACK, (3, 2): ROLLBACK}, {2}, {1})
def vandal_cannot_shed_the_label(page):
    damaged(page, vandal="Mallory").rollback("Bo")
    page.rollback("Mallory")


@story({(2, 1): ROLLBACK, (3, 2): UNDO})
def patroller_takes_a_rollback_back(page):
    damaged(page).rollback("Bo")
    page.undo("Bo")


@story({(16, undone): MANUAL for undone in range(1, 16)}, range(1, 16))
def fifteen_edits_are_within_reach(page):
    damaged(page, 15).save("Bo", "good")


@story({})
def sixteen_edits_are_not(page):
    damaged(page, 16).save("Bo", "good")


@story({(17, undone): ("rollback", False) for undone in range(1, 17)}, range(1, 17), range(1, 17))
def rollback_reaches_further(page):
    damaged(page, 16).rollback("Bo")


@story({(2, 1): MANUAL}, {1})
def two_hidden_editors_are_not_one(page):
    damaged(page, vandal=None).save(None, "good")


@story({(2, 1): ROLLBACK}, {1}, {1})
def blanking_is_damage(page):
    page.save("Ada", "good")
    page.save(VISITOR, "")
    page.rollback("Bo")


@story({(2, 1): UNDO, (5, 3): RESTORE, (5, 4): RESTORE}, {1, 3, 4}, item=True)
def wikibase_undo_and_restore(item):
    item.edit("Ada", {"P569": "1952"})
    item.edit(VISITOR, {"P569": "1066"})
    good = item.undo("Bo")
    item.edit(VISITOR, label="x")
    item.edit("Mallory", label="y")
    item.restore("Bo", good)


@story({(2, 1): ("undo", False)}, {1}, item=True)
def undo_across_a_change_of_serialisation(item):
    good = item.edit("Ada", {"P569": "1952"}, label="Douglas")
    bad = item.edit(VISITOR, {"P569": "1066"})
    item.save("Bo", dict(reversed(good.content.items())), f"/* undo:0||{bad.id}|{VISITOR} */")


@story({(2, 1): ("manual", False)}, {1}, item=True)
def equal_entity_in_other_bytes(item):
    good = item.edit("Ada", {"P569": "1952"}, label="Douglas")
    item.edit(VISITOR, {"P569": "1066"})
    item.save("Bo", dict(reversed(good.content.items())))


@pytest.fixture(scope="module")
def told(empty, tmp_path_factory):
    wiki, pages = SimulatedWiki(), {}
    for number, (name, (tell, is_item, _)) in enumerate(STORIES.items(), 1):
        pages[name] = wiki.item(f"Q{number}") if is_item else wiki.page(name)
        tell(pages[name])
    store = empty()
    kbquality.load(wiki.write(tmp_path_factory.mktemp("stories") / "stories.xml"), store=store)
    return {name: Told(store, page) for name, page in pages.items()}


@pytest.mark.parametrize("name", STORIES)
def test_story(told, name):
    assert (told[name].reverts, told[name].reverted, told[name].vandalism) == STORIES[name][2]


TALK = f"([[User talk:{VISITOR}|talk]])"
EN, DE, ES = linked(VISITOR), linked(VISITOR, "Spezial:Beiträge"), linked(VISITOR, "Especial:Contribuciones")
WORDINGS = {
    "en": [
        ("rollback", f"Reverted edits by {EN} {TALK} to last revision by [[User:Ada|Ada]]"),
        ("rollback", f"[[Help:Reverting|Reverted]] edits by {EN} {TALK} to last version by Ada"),
        ("rollback", f"Reverted edits by {VISITOR} to last version by Ada"),
        (
            "rollback",
            f"Reverted 1 edit by {EN} identified as vandalism to last revision by Ada. ([[WP:TW|TW]])",
        ),
        (
            "rollback",
            f"Reverting possible vandalism by {EN} to version by Ada. Thanks, ClueBot NG. (123) (Bot)",
        ),
        ("undo", f"Undo revision BAD by {EN} {TALK}"),
        ("undo", f"Undid revision [[Special:Diff/BAD|BAD]] by {EN} {TALK}"),
        ("restore", "Restored revision GOOD by Ada"),
        ("restore", "Reverted to revision GOOD by Ada"),
        ("manual", "rvv"),
    ],
    "de": [
        ("rollback", f"Änderungen von {DE} {TALK} wurden auf die letzte Version von Ada zurückgesetzt"),
        (
            "rollback",
            f"Änderungen von {VISITOR} rückgängig gemacht und letzte Version von Ada wiederhergestellt",
        ),
        ("undo", f"Änderung BAD von {DE} {TALK} rückgängig gemacht."),
        (
            "restore",
            f"Die letzte Textänderung von {DE} wurde verworfen und die Version GOOD wiederhergestellt",
        ),
    ],
    "es": [
        ("rollback", f"Revertidos los cambios de {ES} {TALK} a la última edición de Ada"),
        ("rollback", f"Revertida una edición de {ES} {TALK} a la última edición de Ada"),
        ("undo", f"Deshecha la edición BAD de {ES}"),
        ("undo", f"Se ha deshecho la revisión BAD de {ES}"),
    ],
    # No wording is known: a rollback undoes one editor's run and names them.
    "fi": [
        ("rollback", f"Käyttäjän {linked(VISITOR, 'Toiminnot:Muokkaukset')} muokkaukset kumottiin"),
        ("rollback", f"Käyttäjän {VISITOR} muokkaukset kumottiin"),
        ("undo", f"Kumottu muokkaus BAD, jonka teki {linked(VISITOR, 'Toiminnot:Muokkaukset')}"),
        ("manual", "Käyttäjän 192.0.2.77 muokkaukset kumottiin"),
        ("manual", "palautus"),
    ],
}


@pytest.mark.parametrize("language", WORDINGS)
def test_wordings(store, wiki, load, language):
    wiki.language = language
    for _, wording in WORDINGS[language]:
        page = damaged(wiki.page(wording))
        good, bad = page.edits
        page.save("Bo", "good", wording.replace("GOOD", str(good.id)).replace("BAD", str(bad.id)))
    load()
    for kind, wording in WORDINGS[language]:
        told = Told(store, wiki.page(wording))
        expected = {(2, 1): (kind, True)}, {1} if kind == "rollback" else set()
        assert (told.reverts, told.vandalism) == expected, wording


@pytest.mark.parametrize(
    ("language", "comment", "vandalism"), [("fi", "palautus", None), ("en", "", None), ("en", "fix", 0)]
)
def test_vandalism_is_unavailable_where_nothing_can_tell(wiki, load, language, comment, vandalism):
    wiki.language = language
    damaged(wiki.page("A")).save("Bo", "good", comment)
    status = load().status
    assert (status.reverted, status.vandalism) == (1, vandalism)
    assert ("vandalism" in status.unavailable) == (vandalism is None)


def load_altered(wiki, store, path, *changes):
    text = wiki.write(path).read_text(encoding="utf-8")
    for pattern, replacement in changes:
        text = re.sub(pattern, replacement, text)
    path.write_text(text, encoding="utf-8")
    return kbquality.load(path, store=store)


NO_HASHES = r"<sha1>\w+</sha1>", ""


def test_text_is_hashed_where_the_file_has_no_sha1(wiki, store, tmp_path):
    page = damaged(wiki.page("A"))
    page.save("Bo", "good")
    load_altered(wiki, store, tmp_path / "old.xml", NO_HASHES)
    assert Told(store, page).reverts == {(2, 1): MANUAL}


@pytest.mark.parametrize("element", ["<text />", '<text deleted="deleted" />'])
def test_missing_texts_equal_nothing_and_remove_nothing(wiki, store, tmp_path, element):
    page = wiki.page("A")
    for user, text in [("Ada", "good"), ("Bo", "GONE"), ("Cy", "more"), ("Di", "GONE")]:
        page.save(user, text)
    load_altered(wiki, store, tmp_path / "old.xml", NO_HASHES, ("<text [^>]*>GONE</text>", element))
    assert Told(store, page).reverts == {}
    assert rows(store, "MATCH (r:Revision) RETURN count(r.removed_text), count(r.content)") == [(0, 2)]


def test_without_hashes_a_rollback_needs_a_registered_reverter(wiki, store, tmp_path):
    honest, faked = damaged(wiki.page("A")), damaged(wiki.page("B"))
    honest.rollback("Bo")
    faked.rollback("192.0.2.8")
    load_altered(wiki, store, tmp_path / "bare.xml", NO_HASHES, ("<text .*</text>", ""))
    assert Told(store, honest).reverts == {(2, 1): ("rollback", False)}
    assert Told(store, honest).vandalism == {1}
    assert Told(store, faked).reverts == {}


def test_a_later_load_reopens_the_labels(wiki, store, load):
    page = damaged(wiki.page("A"))
    page.undo("Bo")
    load()
    assert Told(store, page).reverted == {1}
    load([page.undo("Cy")])
    assert Told(store, page).reverts == {(2, 1): UNDO, (3, 2): UNDO}
    assert Told(store, page).reverted == {2}
