"""Member lists from a real SPARQL server, and from one that fails in the ways that Wikidata's does."""

import gzip
import itertools
import json

import httpx
import pytest
from local_sparql import local_sparql
from small_server import Notes, Reply

from kbquality.classes.selection import select
from kbquality.errors import KbqError
from kbquality.remote import sparql_rows
from kbquality.remote.listing import Listing, list_members, with_sample
from kbquality.remote.manners import Manners
from kbquality.remote.sparql import construct, endpoints_of
from kbquality.remote.sparql_text import query_text
from kbquality.sources.records import Wiki
from kbquality.sources.wikis import WIKIDATA

PEAKS = """
wd:Q1 rdfs:label "mountain"@en, "Berg"@de ; wdt:P279 wd:Q3 .
wd:Q2 rdfs:label "volcano"@mul ; wdt:P279 wd:Q1 .
wd:Q3 wdt:P279 wd:Q2 .
wd:Q39 rdfs:label "Switzerland"@en .
wd:Q11 wdt:P31 wd:Q1 ; wdt:P17 wd:Q39, wd:Q38 ; wdt:P361 wd:Q50 .
wd:Q12 wdt:P31 wd:Q2 ; wdt:P17 wd:Q39 .
wd:Q13 wdt:P31 wd:Q3 ; wdt:P17 [] .
wd:Q14 wdt:P31 wd:Q1, wd:Q3 .
wd:Q15 wdt:P31 wd:Q9 ; wdt:P17 wd:Q39 .
"""
ALL_PEAKS = ["Q11", "Q12", "Q13", "Q14"]
MANY = [f"Q{number}" for number in range(1000, 1300)]
SWISS = "SELECT ?peak { ?peak wdt:P17 wd:Q39 }"
TRIPLES = "CONSTRUCT WHERE { ?item wdt:P31 wd:Q7 }"
TIMEOUT = b"SPARQL-QUERY: queryStr=SELECT\njava.util.concurrent.TimeoutException\n"


@pytest.fixture(scope="module")
def endpoint():
    with local_sparql() as server:
        server.serve(PEAKS + "".join(f"wd:{item} wdt:P31 wd:Q7 .\n" for item in MANY))
        yield server.url


@pytest.fixture
def spoiled(endpoint, serve):
    """A server that passes each query on, and lets a test spoil the reply."""
    with httpx.Client(trust_env=False) as client:

        def start(spoil):
            def answer(request):
                real = client.post(
                    endpoint, data=request.fields, headers={"Accept": request.headers["Accept"]}
                )
                reply = Reply(real.content, real.status_code, {"Content-Type": real.headers["Content-Type"]})
                return spoil(reply, request.fields["query"]) or reply

            return serve(answer)

        yield start


def listed(endpoint, class_id=None, query=None, by=(), wiki=WIKIDATA, manners=None, **options):
    selection = select(class_id, **options) if class_id or options else None
    return list_members(selection, query, by, wiki=wiki, endpoint=endpoint, manners=manners or Manners())


def triples(endpoint, query=TRIPLES):
    return construct(query, wiki=WIKIDATA, endpoint=endpoint, manners=Manners())


@pytest.mark.parametrize(
    ("question", "members"),
    [
        ({"class_id": "Q1"}, ALL_PEAKS),
        ({"class_id": "Q1", "direct": True}, ["Q11", "Q14"]),
        ({"class_id": "Q1", "where": "P17=Q39"}, ["Q11", "Q12"]),
        ({"class_id": "Q1", "where": ["P17=Q39", "P361=Q50"]}, ["Q11"]),
        ({"where": "P17=Q39"}, ["Q11", "Q12", "Q15"]),
        ({"members": ["Q12", "Q13"], "where": "P17=Q39"}, ["Q12"]),
        ({"query": SWISS}, ["Q11", "Q12", "Q15"]),
        (
            {"query": "# delete later\nselect ?kind ?item { ?item wdt:P31 ?kind ; wdt:P361 [] } # end"},
            ["Q11"],
        ),
        ({"query": "PREFIX wd: <urn:x:> SELECT ?x { ?x wdt:P361 ?y FILTER(?y != wd:Q50) }"}, ["Q11"]),
        ({"query": SWISS + " ORDER BY ?peak LIMIT 2"}, ["Q11", "Q12"]),
    ],
)
def test_members(endpoint, question, members):
    assert listed(endpoint, **question).members == members


def test_a_listing_has_the_tree_the_values_and_their_labels(endpoint):
    listing = listed(endpoint, "Q1", by=["p17"])
    assert listing.subclasses == {"Q1": ["Q2"], "Q2": ["Q3"], "Q3": ["Q1"]}
    assert listing.instances == {"Q1": ["Q11", "Q14"], "Q2": ["Q12"], "Q3": ["Q13", "Q14"]}
    assert listing.values == {"P17": {"Q38": ["Q11"], "Q39": ["Q11", "Q12"], "(unknown value)": ["Q13"]}}
    assert listing.labels == {"Q1": "mountain", "Q2": "volcano", "Q39": "Switzerland"}
    assert listed(endpoint, query=SWISS, by=["P361"]).values == {"P361": {"Q50": ["Q11"]}}


def test_a_class_larger_than_a_page_comes_whole(endpoint, monkeypatch):
    monkeypatch.setattr(sparql_rows, "PAGE", 40)
    monkeypatch.setattr(sparql_rows, "KEYS", 2)
    assert listed(endpoint, "Q7").members == MANY
    assert listed(endpoint, "Q1").members == ALL_PEAKS
    monkeypatch.setattr(sparql_rows, "MAX_ROWS", 100)
    with pytest.raises(KbqError, match=r"has 300 rows.*--where"):
        listed(endpoint, "Q7")


def test_a_split_graph_adds_up_and_another_wikibase_names_its_own_iris(endpoint):
    with local_sparql() as other:
        other.serve("wd:Q16 wdt:P31 wd:Q2 ; wdt:P17 wd:Q39 .")
        both = f"{endpoint},{other.url}"
        listing = listed(both, "Q1", by=["P17"])
        assert (listing.members, listing.values["P17"]["Q39"]) == ([*ALL_PEAKS, "Q16"], ["Q11", "Q12", "Q16"])
        assert listed(both, query=SWISS).members == ["Q11", "Q12", "Q15", "Q16"]
        assert listed(both, query=SWISS + " ORDER BY ?peak LIMIT 1").members == ["Q11"]

        own = Wiki("own", url="http://127.0.0.1:1")
        other.serve(PEAKS, base="https://concepts.invalid/")
        assert listed(other.url, "Q1", wiki=own).members == ALL_PEAKS
        with pytest.raises(KbqError, match="lists no member"):
            listed(other.url, "Q1")
    with pytest.raises(KbqError, match="does not serve the entities"):
        listed(endpoint, "Q1", wiki=own)


def test_the_endpoint_is_a_setting(monkeypatch):
    main, scholarly = endpoints_of(WIKIDATA, None)
    assert ("//query." in main, "//query-scholarly." in scholarly) == (True, True)
    assert endpoints_of(Wiki("own"), None) == ()
    monkeypatch.setenv("KBQ_SPARQL_ENDPOINT", "http://127.0.0.1:1/a")
    assert endpoints_of(WIKIDATA, None) == ("http://127.0.0.1:1/a",)
    assert endpoints_of(WIKIDATA, "http://127.0.0.1:1/b") == ("http://127.0.0.1:1/b",)
    for bad in ("http://ada:secret@127.0.0.1:1/", "127.0.0.1:1/query"):
        with pytest.raises(KbqError, match="no login in it"):
            endpoints_of(WIKIDATA, bad)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("DELETE WHERE { ?s ?p ?o }", "only reads"),
        ("SELECT * { ?s ?p ?o } ; DROP ALL", "only reads"),
        ("ASK { ?s ?p ?o }", "takes a SELECT or a CONSTRUCT"),
        ("SELECT ?item { ?item wdt:P31 ", "refuses the query"),
        ("SELECT ?label { ?item rdfs:label ?label }", "lists no member"),
        (TRIPLES, "Only a SELECT"),
    ],
)
def test_a_query_that_lists_nothing_gets_its_cause(endpoint, query, message):
    with pytest.raises(KbqError, match=message):
        listed(endpoint, query=query)


def test_a_construct_from_a_file_gives_n_triples(endpoint, tmp_path):
    (file := tmp_path / "query.rq").write_text(TRIPLES, encoding="utf-8-sig")
    lines = triples(endpoint, query_text(f"@{file}")).decode().splitlines()
    assert sorted(line.partition("> ")[0].rpartition("/")[2] for line in lines) == MANY


def middle(body):
    """At the end of a statement if there is one, so that the start still parses."""
    return body.rfind(b".\n", 0, len(body) // 2) + 1 or len(body) // 2


def timed_out_in_the_body(reply, _):
    reply.body = reply.body[: middle(reply.body)] + TIMEOUT


def dropped(reply, _):
    reply.cut = middle(reply.body)


def dropped_with_no_length(reply, _):
    reply.headers["Content-Length"] = None
    reply.cut = middle(reply.body)


def gzip_cut_short(reply, _):
    reply.body, reply.headers["Content-Encoding"] = gzip.compress(reply.body)[:-20], "gzip"


def timed_out_as_429(*_):
    return Reply({"exception": "Operation timed out"}, 429)


def timed_out_as_500(*_):
    return Reply(TIMEOUT, 500)


@pytest.mark.parametrize(
    "spoil",
    [
        timed_out_in_the_body,
        dropped,
        dropped_with_no_length,
        gzip_cut_short,
        timed_out_as_429,
        timed_out_as_500,
    ],
)
def test_a_reply_cut_short_never_becomes_a_partial_class(spoiled, spoil):
    url = spoiled(spoil).url
    own = "SELECT ?item { ?item wdt:P31 wd:Q7 }"
    for ask in (lambda: listed(url, "Q7", direct=True), lambda: listed(url, query=own), lambda: triples(url)):
        with pytest.raises(KbqError, match="none of it is used"):
            ask()


def test_a_class_that_times_out_whole_comes_in_parts(spoiled):
    server = spoiled(
        lambda reply, query: reply.body.count(b"Q7") > 100 and timed_out_in_the_body(reply, query)
    )
    assert listed(server.url, "Q7").members == MANY


def test_a_service_that_caps_its_rows_in_silence_is_found_out(spoiled):
    def capped(reply, _):
        reply.body = json.loads(reply.body)
        rows = reply.body["results"]["bindings"]
        rows[:] = sorted(rows, key=lambda row: "total" not in row)[:100]

    url = spoiled(capped).url
    assert listed(url, "Q7").members == MANY
    with pytest.raises(KbqError, match="cut its reply short"):
        listed(url, query="SELECT ?item { ?item wdt:P31 wd:Q7 }")


def test_a_429_is_waited_out_and_queries_are_signed_and_plain(spoiled, clock):
    turn = itertools.count()
    server = spoiled(lambda *_: next(turn) == 1 and Reply("slow down", 429, {"Retry-After": "42"}))
    notes = Notes()
    listing = listed(server.url, "Q1", by=["P17"], manners=Manners("ada@example.org", notes))
    assert (listing.members, round(clock.now)) == (ALL_PEAKS, 42)
    assert "Trying again in 42 s" in notes.notes[0]
    for request in server.requests:
        assert "(ada@example.org)" in request.headers["User-Agent"]
        assert not any(word in request.fields["query"] for word in ("SERVICE", "hint:", "bd:", "OFFSET"))


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply("<html>", headers={"Content-Type": "text/html"}), "sent a web page"),
        (Reply("banned", 403), "HTTP 403"),
        (Reply("no such page", 404), "HTTP 404"),
        (Reply("slow down", 429, {"Retry-After": "86400"}), "in 1440 minutes"),
    ],
)
def test_a_failure_that_waiting_will_not_mend_is_not_repeated(serve, reply, message):
    server = serve(lambda _: reply)
    with pytest.raises(KbqError, match=message):
        listed(server.url, "Q1")
    assert len(server.requests) == 1


def test_a_sample_is_seeded_and_a_larger_one_contains_it():
    large = Listing(sorted(f"Q{number}" for number in range(1, 10_002)))
    drawn = with_sample(large, None).to_fetch
    assert len(drawn) == 2_000
    assert 900 < sum(int(item[1:]) <= 5_000 for item in drawn) < 1_100
    assert set(drawn) < set(with_sample(large, 3_000).to_fetch)
    assert 300 < len(set(drawn) & set(with_sample(large, None, seed=1).to_fetch)) < 500
    assert with_sample(large, 0).to_fetch == with_sample(large, 20_000).to_fetch == large.members
    assert with_sample(Listing(large.members[1:]), None).sample is None
