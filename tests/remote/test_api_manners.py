"""What is sent to a wiki, and what is made of its failures."""

import re
import socket
import time
from contextlib import closing
from email.utils import formatdate

import pytest
from small_server import Notes, Reply

from kbquality.errors import KbqError
from kbquality.remote import contact, manners, wiki_api
from kbquality.remote.manners import Manners
from kbquality.remote.wiki_api import WikiApi

SITE = {"query": {"general": {"generator": "MediaWiki 1.43.0", "wikiid": "smallwiki"}, "namespaces": {}}}
GOOD = {"query": {"pages": [{"title": "Alps"}]}}
TOKEN = "secret.token-1"


@pytest.fixture
def api_server(serve, clock):
    """Describes itself, gives these replies in turn, and then good ones."""

    def start(*replies):
        left = list(replies)

        def answer(request):
            request.at = clock.now
            return Reply(SITE) if "meta" in request.fields else left.pop(0) if left else Reply(GOOD)

        return serve(answer)

    return start


@pytest.fixture
def as_wikimedia(monkeypatch):
    monkeypatch.setattr(manners, "_WIKIMEDIA", re.compile(r"127\.0\.0\.1"))


def ask(server, notes=None, given_contact=None, **parameters):
    with closing(WikiApi(f"{server.url}/w/api.php", Manners(given_contact, notes or Notes()))) as api:
        return list(api.query({"titles": "Alps"} | parameters))


def error(code, info="", **headers):
    return Reply({"error": {"code": code, "info": info}}, headers=headers)


@pytest.mark.parametrize(
    ("fault", "wait", "cause"),
    [
        (Reply("<h1>Slow down</h1>", 429, {"Retry-After": "30"}), 30, "HTTP 429"),
        (Reply("", 503, {"Retry-After": "7"}), 7, "HTTP 503"),
        (error("maxlag", **{"Retry-After": "5"}), 5, "lag"),
        (error("ratelimited"), 5, "ratelimited"),
        (error("internal_api_error_DBQueryError"), 5, "DBQueryError"),
        (Reply("", 429, {"Retry-After": "soon"}), 5, "HTTP 429"),
        (Reply(GOOD, cut=20), 5, "dropped"),
        (Reply(GOOD, headers={"Content-Length": None}, cut=20), 5, "cut short"),
    ],
)
def test_a_passing_failure_is_waited_out(api_server, monkeypatch, fault, wait, cause):
    monkeypatch.setattr(manners, "is_loopback", lambda url: False)
    server, notes = api_server(fault), Notes()
    assert ask(server, notes) == [GOOD["query"]]
    _, failed, repeated = server.requests
    assert (repeated.fields, repeated.at - failed.at) == (failed.fields, wait)
    assert cause in notes.notes[0]


def test_retry_after_may_be_a_date(api_server, clock):
    ask(api_server(Reply("", 429, {"Retry-After": formatdate(time.time() + 600, usegmt=True)})))
    assert clock.now == pytest.approx(600, abs=30)


@pytest.mark.parametrize(
    ("faults", "requests", "message"),
    [
        ([Reply("", 429, {"Retry-After": "86400"})], 1, "HTTP 429.* in 1440 minutes"),
        ([error("maxlag")] * 20, manners.MAX_TRIES, "lag. Run the same command later"),
        ([error("badvalue", "No such thing.")], 1, r"refuses: No such thing \(badvalue\)"),
        ([error("readapidenied")], 1, "Set KBQ_OAUTH_TOKEN"),
        ([Reply("Go away", 403)], 1, "HTTP 403"),
        ([Reply("<html>Log in to the hotel's network</html>")], 1, "other than JSON"),
        ([Reply({"message": "hello"})], 1, "not MediaWiki's"),
        ([Reply({"continue": {"rvcontinue": "1"}})] * 2, 2, "again and again"),
    ],
)
def test_a_lasting_failure_ends_with_its_cause(api_server, faults, requests, message):
    server = api_server(*faults)
    with pytest.raises(KbqError, match=message):
        ask(server)
    assert len(server.requests) == 1 + requests


def test_continuation_sends_back_the_latest_keys_alone(api_server):
    keys = [{"rvcontinue": "9", "continue": "||"}, {"lecontinue": "4", "continue": "-||"}]
    server = api_server(*(Reply({"continue": each}) for each in keys))
    assert ask(server) == [{}, {}, GOOD["query"]]
    first, *later = (request.fields for request in server.requests[1:])
    assert later == [first | each for each in keys]


def test_it_only_queries_and_names_maxlag(api_server, monkeypatch):
    monkeypatch.setenv("KBQ_MAXLAG", "60")
    server, titles = api_server(), "Zürich & more|" * 400
    ask(server, action="edit", titles=titles)
    assert {(each.fields["action"], each.fields["maxlag"]) for each in server.requests} == {("query", "60")}
    assert (server.requests[-1].command, server.requests[-1].fields["titles"]) == ("POST", titles)


def test_wikimedia_gets_a_contact_that_is_asked_for_once_and_its_pace(api_server, as_wikimedia, clock):
    server, notes = api_server(), Notes("User:Zoë")
    ask(server, notes)
    assert server.requests[1].at - server.requests[0].at == pytest.approx(60 / 200)
    ask(server, notes)
    assert len(notes.questions) == 1
    for request in server.requests:
        assert re.fullmatch(r"kbquality/\S+ \(User:Zo%C3%AB\) httpx/\S+", request.headers["User-Agent"])


def test_wikimedia_is_not_asked_without_a_contact(api_server, as_wikimedia, monkeypatch):
    server = api_server()
    with pytest.raises(KbqError, match="Set KBQ_CONTACT"):
        ask(server)
    assert not server.requests
    monkeypatch.setenv("KBQ_CONTACT", "ada@example.org")
    ask(server)
    assert "(ada@example.org)" in server.requests[0].headers["User-Agent"]
    assert not contact.contact_file().exists()


def test_a_slow_request_earns_wikimedia_a_rest(api_server, as_wikimedia, monkeypatch):
    monkeypatch.setattr(wiki_api, "SLOW_SECONDS", -1)
    server = api_server()
    ask(server, given_contact="User:Ada")
    assert server.requests[1].at - server.requests[0].at == 5


def test_the_pace_can_be_set(api_server, monkeypatch):
    monkeypatch.setenv("KBQ_RATE", "30")
    server = api_server()
    ask(server)
    assert [request.at for request in server.requests] == [0, 2]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("KBQ_RATE", "fast"),
        ("KBQ_RATE", "0"),
        ("KBQ_MAXLAG", "5s"),
        ("KBQ_OAUTH_TOKEN", "two\nlines"),
        ("KBQ_CONTACT", "me"),
        ("KBQ_CONTACT", "a@example.org\r\nX-Other: 1"),
    ],
)
def test_a_bad_setting_stops_before_any_request(api_server, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    server = api_server()
    with pytest.raises(KbqError, match=f"{name} must|contact must"):
        ask(server)
    assert not server.requests


def test_the_token_is_sent_but_never_shown(api_server, monkeypatch):
    monkeypatch.setenv("KBQ_OAUTH_TOKEN", TOKEN)
    warned = Reply(GOOD | {"warnings": {"main": {"warnings": f"Odd {TOKEN}"}}, "continue": {"a": "b"}})
    server, notes = api_server(warned, error("mwoauth-invalid-authorization", f"Bad {TOKEN}")), Notes()
    with pytest.raises(KbqError, match=r"Bad \(token\).*KBQ_OAUTH_TOKEN"):
        ask(server, notes)
    assert notes.notes == [f"{server.url}/w/api.php warns: Odd (token)"]
    assert {request.headers["Authorization"] for request in server.requests} == {f"Bearer {TOKEN}"}


def test_the_token_does_not_follow_a_redirect(api_server, serve, monkeypatch):
    monkeypatch.setenv("KBQ_OAUTH_TOKEN", TOKEN)
    other = api_server()
    assert ask(serve(lambda request: Reply("", 301, {"Location": other.url + request.path})))
    assert [request.headers["Authorization"] for request in other.requests] == [None, None]


@pytest.mark.parametrize(
    ("owner", "reason"),
    [("", "set KBQ_OAUTH_HOST"), ("wiki.invalid", "names another host"), ("127.0.0.1", "https")],
)
def test_the_token_is_kept_from_other_wikis_and_from_plain_http(api_server, monkeypatch, owner, reason):
    monkeypatch.setattr(wiki_api, "is_loopback", lambda url: False)
    monkeypatch.setenv("KBQ_OAUTH_TOKEN", TOKEN)
    monkeypatch.setenv("KBQ_OAUTH_HOST", owner)
    server, notes = api_server(), Notes()
    ask(server, notes)
    assert not any(request.headers["Authorization"] for request in server.requests)
    assert reason in notes.notes[0]


def test_an_address_without_a_wiki_says_so(serve):
    with pytest.raises(KbqError, match="no MediaWiki API"):
        ask(serve(lambda request: Reply("Not here", 404)))
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        api = WikiApi(f"http://127.0.0.1:{silent.getsockname()[1]}", Manners())
        with closing(api), pytest.raises(KbqError, match="cannot be reached"):
            next(api.query({}))
