import json
import re
import shutil

import httpx
import pytest
from patrolling import eventually, running, served
from small_server import Reply, serving
from snapshots import rows

import kbquality
from kbquality import KbqError

PREDICT = "/v1/models/revertrisk:predict"
MARKUP = '<img src=x onerror="document.title=1"><a href="//example.invalid">x</a>'


def dealt(client, reviewer="a", **filters):
    page = client.post("/cards", json={"reviewer": reviewer, "filters": filters}).text
    return [[*map(int, each.split())] for each in re.findall(r'data-edits="([^"]*)"', page)]


def decide(client, edits, verdict, **more):
    body = {"reviewer": "a", "edits": [*map(str, edits)], "verdict": verdict, **more}
    client.post("/verdicts", json=body).raise_for_status()


@pytest.fixture(scope="module")
def client(trained_store):
    kbquality.score_edits(store=trained_store)
    with served(trained_store) as client:
        eventually(
            lambda: (
                client.get("/health").is_success
                and "Why" in client.post("/cards", json={"reviewer": "a"}).text
            )
        )
        yield client


def test_in_a_browser_damage_reaches_the_top_and_leaves_by_verdict_or_revert(live, store, browser_page):
    for title in ("Alps", "Andes", "Atlas"):
        live.edit(title, "High peaks.")
    live.edit("Atlas", "High peaks. LOL", "192.0.2.7")
    live.rollback("Atlas", "192.0.2.7")
    page = browser_page
    with running(kbquality.follow, store=store, wiki=live.api_url, since="2026"), served(store) as client:
        page.goto(str(client.base_url))
        page.get_by_text("Ranked by the editors' reputation").wait_for()
        damage = live.edit("Alps", f"High peaks. {MARKUP}", "192.0.2.7", MARKUP)
        top = page.locator("article:first-of-type")
        top.locator("ins", has_text=MARKUP).wait_for()
        assert page.locator("article img, article ins a").count() == 0
        assert (
            top.get_by_role("link", name="undo")
            .get_attribute("href")
            .startswith(f"{live.url}/index.php?title=Alps")
        )
        top.locator("ins").click()
        page.wait_for_timeout(700)
        page.keyboard.press("v")
        page.locator("ins", has_text=MARKUP).wait_for(state="detached")
        assert rows(store, "MATCH (v:Verdict) RETURN v.revision, v.verdict") == [(damage, "vandalism")]
        page.keyboard.press("z")
        page.locator("ins", has_text=MARKUP).wait_for()
        assert rows(store, "MATCH (v:Verdict) RETURN v") == []
        live.rollback("Alps", "192.0.2.7")
        page.locator("ins", has_text=MARKUP).wait_for(state="detached")
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_queue_holds_standing_damage_and_shares_none(client, community):
    mine, theirs = ({each for run in dealt(client, name) for each in run} for name in "ab")
    assert len(mine) >= 5 and len(theirs) >= 5 and not mine & theirs
    assert mine <= community.truth.damage - community.truth.reverted
    assert "open in other tabs" in client.post("/cards", json={"reviewer": "a"}).text
    client.post("/leave", json={"reviewer": "b"})


def test_filters_narrow_the_queue(client, trained_store):
    found = [
        run[0]
        for run in dealt(client, property="p17", editors="unregistered", since="2021", **{"class": "Q8502"})
    ]
    cypher = "MATCH (u)-[:MADE]->(r:Revision) WHERE r.id IN $ids RETURN DISTINCT u.kind, r.time.year >= 2021"
    assert rows(trained_store, cypher, ids=found) == [("ip", True)]
    assert "not a date" in client.post("/cards", json={"reviewer": "a", "filters": {"since": "soon"}}).text


def test_a_run_is_one_card_and_its_verdict_counts_in_reputation_and_training(wiki, load, store, tmp_path):
    page = wiki.item("Q1")
    page.edit("Ada", {"P31": "Q5"})
    page.edit("Cy", {"P17": "Q1"})
    page.rollback("Ada")
    run = [page.edit("Cy", {name: "Q666"}).id for name in ("P17", "P18")]
    load()

    def risk():
        return kbquality.explain_reputation("Cy", store=store).risk

    with served(store) as client:
        assert eventually(lambda: dealt(client))[0] == run
        assert client.post(PREDICT, json={"rev_id": 1}).status_code == 503
        before = risk()
        decide(client, run, "vandalism")
        assert run not in dealt(client) and risk() > before
        kbquality.export_features(tmp_path / "f.csv", store=store)
        assert (tmp_path / "f.csv").read_text(encoding="utf-8").count(",1.0,Q1,") == 2
        decide(client, run, "vandalism", take_back=True)
        assert risk() == pytest.approx(before)
        decide(client, [2], "fine")
        assert risk() < before


def test_labels_that_the_store_lacks_are_asked_of_the_wiki(wiki, load, store):
    wiki.item("Q1").edit("Ada", {"P17": "Q39"})
    load()
    labels = {"Property:P17": "country", "Q39": "Switzerland"}
    reply = {
        "general": {"generator": "MediaWiki 1.43", "wikiid": wiki.database},
        "namespaces": [{"id": 120, "name": "Property", "defaultcontentmodel": "wikibase-property"}],
        "pages": [{"title": title, "entityterms": {"label": [label]}} for title, label in labels.items()],
    }
    with (
        serving(lambda _: Reply({"query": reply})) as api,
        served(store, wiki=f"{api.url}/api.php") as client,
    ):
        assert eventually(
            lambda: "country (P17): Switzerland (Q39)" in client.post("/cards", json={"reviewer": "a"}).text
        )


def test_the_blind_sample_hides_who_and_when(client, trained_store):
    look = {"reviewer": "a", "blind": True, "filters": {"size": "2"}}
    page = client.post("/cards", json=look).text
    assert "<ins" in page and "UTC" not in page and "href" not in page
    case = re.search(r'data-edits="([a-z]+)"', page)[1]
    decide(client, [case], "fine", blind=True)
    assert case not in client.post("/cards", json=look).text
    assert kbquality.validate_labels(store=trained_store)["source"].tolist() == ["review"]
    decide(client, [case], "fine", blind=True, take_back=True)


def test_items_editors_and_classes_have_pages(client):
    pages = {
        "/item/Q1000001": "Who set each",
        "/editor?name=Patrol Ada": "Reputation",
        "/class/Q8502": "Completeness",
        "/docs": "rev_id",
    }
    assert {path: text in client.get(path).text for path, text in pages.items()} == dict.fromkeys(pages, True)
    assert "<img" not in client.get("/editor", params={"name": MARKUP}).text


def test_the_api_answers_as_lift_wing_does(client, trained_store):
    (score,), (other,) = rows(
        trained_store, "MATCH (r:Revision) WHERE r.id IN [900, 901] RETURN r.score ORDER BY r.id"
    )
    path = "/service/lw/inference/v1/models/revertrisk-language-agnostic:predict"
    one = client.post(path, content=json.dumps({"rev_id": 900, "lang": "en"})).json()
    assert one.keys() == {"model_name", "model_version", "wiki_db", "revision_id", "output"}
    assert one["output"] == {
        "prediction": score >= 0.5,
        "probabilities": {"true": score, "false": pytest.approx(1 - score)},
    }
    batch = client.post(PREDICT, json={"instances": [{"rev_id": 901}, {"rev_id": 900}]}).json()["predictions"]
    assert [each["output"]["probabilities"]["true"] for each in batch] == [other, score]
    ores = client.post("/v1/models/simulatedwiki-damaging:predict", json={"rev_id": 900}).json()
    assert ores["simulatedwiki"]["scores"]["900"]["damaging"]["score"]["probability"]["true"] == score
    refused = [{"rev_id": 900, "lang": "de"}, {}, {"instances": [{"rev_id": 1}] * 101}, {"rev_id": 10**9}]
    assert [client.post(PREDICT, json=each).status_code for each in refused] == [400, 400, 400, 422]
    assert 'kbq_up{part="graph"} 1.0' in client.get("/metrics").text


def test_an_unsaved_edit_is_scored(client, community):
    entity = community.wiki.item("Q1000001").edits[0].content

    def score(user, **changes):
        edit = {
            "page": {"title": "Q1000001"},
            "user": user,
            "parent": {"text": json.dumps(entity)},
            "text": json.dumps(entity | changes),
        }
        found = client.post(PREDICT, json={"revision_data": edit}).json()
        assert found["revision_id"] == -1
        return found["output"]["probabilities"]["true"]

    bad = score(
        {"id": 0, "name": "198.18.0.1"}, labels={"en": {"language": "en", "value": "poop mountain 3"}}
    )
    good = score(
        {"id": 7, "editcount": 900},
        descriptions={"en": {"language": "en", "value": "mountain, as of survey 3"}},
    )
    assert bad > 2 * good


def test_other_sites_and_large_requests_are_refused(client):
    def status(**headers):
        return client.post("/cards", json={"reviewer": "a"}, headers=headers).status_code

    assert [status(), status(Origin="http://example.invalid"), status(Host="example.invalid")] == [
        200,
        403,
        403,
    ]
    assert client.get("/health", headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    assert client.post(PREDICT, content=b" " * (8 * 2**20 + 1)).status_code == 413


def test_another_address_needs_a_token(store):
    with pytest.raises(KbqError, match="KBQ_TOKEN"):
        kbquality.serve(store=store, host="192.0.2.1")
    token = "0123456789abcdef"
    with served(store, token=token) as client:
        assert (
            client.get("/metrics").status_code
            == client.post("/login", data={"token": "no"}).status_code
            == 401
        )
        assert httpx.get(
            client.base_url.join("/metrics"), headers={"Authorization": f"Bearer {token}"}, trust_env=False
        ).is_success
        client.post("/login", data={"token": token})
        assert client.get("/metrics").is_success


@pytest.mark.thorough
def test_it_says_what_is_missing_and_recovers(live, store, model):
    live.edit("Alps", "High peaks.")
    kbquality.load(pages="Alps", wiki=live.api_url, store=store)
    unloaded, running_server = live.edit("Alps", "High peaks. LOL", "192.0.2.7"), store.start_server()
    with served(store) as client:
        try:
            assert (
                "kbq train"
                in eventually(lambda: (found := client.get("/health").json())["graph"] == "ok" and found)[
                    "model"
                ]
            )
            (store.folder / "models").mkdir(exist_ok=True)
            shutil.copy(model, store.folder / "models/.draft").replace(store.folder / "models/risk.zip")
            eventually(lambda: client.post(PREDICT, json={"rev_id": unloaded}).is_success)

            settings = live.folder / "LocalSettings.php"
            working = settings.read_text()
            settings.write_text("<?php http_response_code(503); exit;")
            assert "wiki cannot be asked" in eventually(
                lambda: client.post(PREDICT, json={"rev_id": unloaded}).json().get("detail")
            )
            settings.write_text(working)
            eventually(lambda: client.post(PREDICT, json={"rev_id": unloaded}).is_success)

            hidden = live.edit("Alps", "Secret", "192.0.2.7")
            live.edit("Alps", "High peaks again.")
            live.hide(hidden)
            kbquality.load(pages="Alps", store=store)
            assert client.post(PREDICT, json={"rev_id": hidden}).status_code == 422
            assert all(hidden not in run for run in dealt(client))

            with store.server.turn():
                store.server.stop()
                assert "does not answer" in client.post("/cards", json={"reviewer": "a"}).text
                assert client.post(PREDICT, json={"rev_id": unloaded}).status_code == 503
            assert eventually(lambda: dealt(client)) and store.server.status().pid != running_server.pid
        finally:
            shutil.rmtree(store.folder / "models")
