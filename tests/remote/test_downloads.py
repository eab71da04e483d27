"""Files read straight from a URL, and finding the published ones."""

import bz2
import gzip
import io
import json
import random
from datetime import UTC, datetime

import py7zr
import pytest
from small_server import Notes, Reply

from kbquality.errors import KbqError
from kbquality.remote.downloads import url_file
from kbquality.remote.manners import Manners
from kbquality.remote.published import published_files
from kbquality.sources.files import open_file
from kbquality.sources.filters import Wanted
from kbquality.sources.records import Wiki

CONTENT = random.Random(0).randbytes(200_000).hex().encode()
TAGGED = {"ETag": '"one"'}


def seven_zip(data):
    packed = io.BytesIO()
    with py7zr.SevenZipFile(packed, "w") as archive:
        archive.writestr(data, "history.xml")
    return packed.getvalue()


def with_ranges(data, headers=TAGGED, cut=None):
    def answer(request):
        if not request.headers["Range"] or request.headers["If-Range"] not in headers.values():
            return Reply(data, headers=headers, cut=cut)
        start = int(request.headers["Range"].removeprefix("bytes=").removesuffix("-"))
        part = {"Content-Range": f"bytes {start}-{len(data) - 1}/{len(data)}"}
        return Reply(data[start:], 206, headers | part, cut)

    return answer


def in_turn(*answers):
    """The first request only asks about the file. The last answer goes on."""
    left = [answers[0], *answers]
    return lambda request: (left.pop(0) if left[1:] else left[0])(request)


def read(server, notes=None):
    with open_file(url_file(f"{server.url}/history?key=secret", Manners(progress=notes or Notes()))) as file:
        data = file.read()
        assert file.position > 0
        return data


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, seven_zip])
def test_a_download_goes_on_from_each_drop(serve, pack):
    server, notes = serve(with_ranges(pack(CONTENT), cut=15_000)), Notes()
    assert read(server, notes) == CONTENT
    assert len(notes.notes) > 12  # more than one request is ever repeated
    assert "Resuming" in notes.notes[0]
    assert "secret" not in str(notes.notes)


@pytest.mark.parametrize(
    "headers", [TAGGED, {"Last-Modified": "Mon, 01 Jun 2020 00:00:00 GMT"}, {"ETag": 'W/"weak"'}, {}]
)
@pytest.mark.parametrize("encoding", [None, "gzip"])
def test_a_host_without_ranges_is_read_again_from_the_start(serve, headers, encoding):
    data, headers = gzip.compress(CONTENT) if encoding else CONTENT, headers | {"Content-Encoding": encoding}
    cuts = (90_001, 50_000, None)
    answers = (lambda _, cut=cut: Reply(data, headers=headers, cut=cut) for cut in cuts)
    assert read(serve(in_turn(*answers))) == CONTENT


def test_a_busy_host_is_waited_for(serve, clock):
    busy = Reply("", 429, {"Retry-After": "20"})
    server = serve(in_turn(with_ranges(CONTENT, cut=99), lambda _: busy, with_ranges(CONTENT)))
    assert read(server) == CONTENT
    assert (clock.now, server.requests[-1].headers["Range"]) == (20, "bytes=99-")


@pytest.mark.parametrize(("before", "after"), [(TAGGED, {"ETag": '"two"'}), ({}, {})])
def test_two_versions_of_a_file_are_never_joined(serve, before, after):
    server = serve(in_turn(with_ranges(CONTENT, before, cut=90_000), with_ranges(CONTENT[::-1], after)))
    with pytest.raises(KbqError, match="changed while it was being read"):
        read(server)


def test_a_host_that_gets_no_further_is_given_up_on(serve, clock):
    with pytest.raises(KbqError, match="dropped"):
        read(serve(lambda _: Reply(CONTENT, headers=TAGGED, cut=90_000)))


def test_a_missing_file_is_named_without_its_secrets(serve):
    server = serve(lambda _: Reply("", 404))
    with pytest.raises(KbqError, match=f"^{server.url}/history answers HTTP 404"):
        read(server)


def test_a_file_counts_as_loaded_only_while_it_is_unchanged(serve):
    tags = iter(['"one"', '"one"', '"two"', None, None])
    server = serve(lambda _: Reply(CONTENT, headers={"ETag": next(tags)}))
    first, *others = (url_file(server.url, Manners()).fingerprint for _ in range(5))
    assert first == others[0]
    assert len(set(others)) == 4


@pytest.fixture
def published(serve, monkeypatch):
    """The names that are found on a mirror of these files, whose folders are listed as nginx does."""

    def find(kind, files, **filters):
        def answer(request):
            path = request.path.removeprefix("/mirror/")
            if path in files:
                return Reply(files[path])
            below = {name.removeprefix(path).split("/")[0] for name in files if name.startswith(path)}
            links = (f'<a href="{name}{"" if path + name in files else "/"}">..</a>' for name in below)
            return Reply('<a href="../">../</a>' + "\n".join(links), 200 if below else 404)

        base = f"{serve(answer).url}/mirror/"
        monkeypatch.setenv("KBQ_DUMPS_URL", base)
        urls = published_files(kind, Wiki("xxwiki"), Wanted(**filters), Manners())
        assert all(url.removeprefix(base) in files for url in urls)
        return [url.rpartition("/")[2] for url in urls]

    return find


def snapshot(month, *buckets):
    return {f"other/mediawiki_history/{month}/xxwiki/{month}.xxwiki.{each}.tsv.bz2": "" for each in buckets}


def test_history_comes_from_the_newest_snapshot_that_is_whole(published):
    files = snapshot("2026-09", "2026-08", "2026-09") | snapshot("2026-10", "2026-08", "2026-09", "2026-10")
    expected = [f"2026-10.xxwiki.2026-{month}.tsv.bz2" for month in ("08", "09", "10")]
    assert published("history", files | snapshot("2026-11", "2026-08", "2026-09", "2026-10")) == expected
    assert published("history", files | snapshot("2026-11", "2026-08", "2026-11")) == expected
    day = int(datetime(2026, 9, 30, tzinfo=UTC).timestamp())
    assert published("history", files, since=day, until=day) == expected[1:2]
    with pytest.raises(KbqError, match="from 2026-08 to 2026-10"):
        published("history", files, until=0)
    small = snapshot("2026-10", "all-time") | {"other/mediawiki_history/2026-11/yywiki/x": ""}
    assert published("history", small, since=day) == ["2026-10.xxwiki.all-time.tsv.bz2"]


def test_content_is_finished_once_it_has_checksums(published):
    old, new = (f"other/mediawiki_content_history/xxwiki/2026-{month}-01/xml/bzip2" for month in (10, 11))
    names = ["xxwiki-2026-10-01-p1p9.xml.bz2", "xxwiki-2026-10-01-p10r1r99.xml.bz2"]
    files = {f"{old}/{name}": "" for name in names} | {f"{new}/xxwiki-2026-11-01-p1p9.xml.bz2": ""}
    files[f"{old}/SHA256SUMS"] = "".join(f"{'a' * 64}  {name}\n" for name in names)
    assert published("content", files) == names


def test_logs_come_from_the_newest_run_that_has_done_them(published):
    files = {"xxwiki/20261201/index.html": ""}
    for date, status in (("20261001", "done"), ("20261101", "done"), ("20261120", "in-progress")):
        name = f"xxwiki-{date}-pages-logging.xml.gz"
        jobs = {"xmlpagelogsdump": {"status": status, "files": {name: {}}}}
        files |= {f"xxwiki/{date}/dumpstatus.json": json.dumps({"jobs": jobs}), f"xxwiki/{date}/{name}": ""}
    assert published("logs", files) == ["xxwiki-20261101-pages-logging.xml.gz"]


def test_entities_come_from_the_newest_full_json_dump(published):
    names = ["20261102/xx-20261102-all.json.gz", "20261102/xx-20261102-all.json.bz2", "latest-all.json.gz"]
    files = {f"xxwiki/entities/{name}": "" for name in [*names, "20261104/xx-20261104-lexemes.json.gz"]}
    assert published("entities", files) == ["xx-20261102-all.json.gz"]
    with pytest.raises(KbqError, match="no finished history dump of xxwiki"):
        published("history", files)
