"""Files to records. No server."""

import bz2
import gzip
import io
import lzma
import os
from pathlib import Path

import py7zr
import pytest
from busy_wiki import busy_wiki
from shared_data import shared

from kbquality.errors import BadInputError, KbqError
from kbquality.sources.blocks import BLOCK_BYTES
from kbquality.sources.files import find_files, one_file, open_file
from kbquality.sources.filters import Wanted
from kbquality.sources.formats import reader_for
from kbquality.sources.hashes import EMPTY_SHA1, text_sha1
from kbquality.sources.records import Page, Revision, Wiki
from kbquality.sources.xml_blocks import ExportReader
from kbquality.staging.fragments import zstd


def read(path, block_bytes=BLOCK_BYTES):
    """(page, revision, text) for each revision."""
    found = []
    with open_file(find_files([path])[0]) as file:
        reader_for(file, Wanted())
    with open_file(one_file(path)) as file:
        reader = ExportReader(file, Wanted(), block_bytes)
        for block in reader.blocks():
            parsed = block.parse(b"".join(block.parts), Wanted())
            assert parsed.problems == []
            found += [
                (p.page, *pair) for p in parsed.pages for pair in zip(p.revisions, p.texts, strict=True)
            ]
    return found


def seven_zip(data):
    file = io.BytesIO()
    with py7zr.SevenZipFile(file, "w") as archive:
        archive.writestr(data, "export.xml")
    return file.getvalue()


def in_two_streams(compress):
    return lambda data: compress(data[:5000]) + compress(data[5000:])


PACKINGS = {
    "gz": in_two_streams(gzip.compress),
    "bz2": in_two_streams(bz2.compress),
    "xz": in_two_streams(lzma.compress),
    "zst": in_two_streams(zstd.compress),
    "lzma": lambda data: lzma.compress(data, lzma.FORMAT_ALONE),
    "7z": seven_zip,
}


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    return busy_wiki(seed=0, edits=700).write(tmp_path_factory.mktemp("xml") / "export.xml")


@pytest.mark.parametrize("packing", PACKINGS)
def test_compression_is_told_by_content(export, tmp_path, packing):
    path, packed = tmp_path / "no-extension", PACKINGS[packing](export.read_bytes())
    path.write_bytes(packed)
    assert read(path) == read(export)
    path.write_bytes(packed[: len(packed) // 2])
    with pytest.raises(BadInputError):
        read(path)


@pytest.mark.parametrize("block_bytes", [7, 100, 1013, 50_000])
def test_blocks_may_end_anywhere(export, block_bytes):
    assert export.stat().st_size > 2**18  # which the first read takes
    assert read(export, block_bytes) == read(export)
    assert len(read(export)) == 700


def test_an_export_of_version_0_3(tmp_path):
    (tmp_path / "old.xml").write_text(
        """<?xml version="1.0"?><mediawiki xmlns="http://www.mediawiki.org/xml/export-0.3/" version="0.3">
        <siteinfo><namespaces><namespace key="0"/><namespace key="1">Talk</namespace></namespaces></siteinfo>
        <page><title>Talk:A &amp; B</title><id>7</id><revision><id>70</id>
        <timestamp>1970-01-01T00:01:00Z</timestamp><contributor><ip>192.0.2.7</ip></contributor><minor/>
        <text xml:space="preserve">worse</text></revision></page></mediawiki>"""
    )
    revision = Revision(70, 60, user_name="192.0.2.7", user_is_ip=True, minor=True, content="full", size=5)
    revision.sha1 = "9ac69usrsg6sj7ixr4wolffuffuvazz"
    assert read(tmp_path / "old.xml") == [(Page(7, "Talk:A & B", 1), revision, b"worse")]


@pytest.mark.parametrize(
    ("xml", "content", "sha1"),
    [
        (f'<text bytes="0"/><sha1>{EMPTY_SHA1}</sha1>', "full", text_sha1(b"")),
        ('<text bytes="0"/>', "lost", None),
        ('<text bytes="72"/><sha1>abc</sha1>', "lost", "abc"),
        ('<text bytes="72" id="2" location="tt:2" sha1="abc"/>', "stub", "abc"),
        ('<text bytes="-1" deleted="deleted" sha1="abc"/><sha1/>', "hidden", None),
        ("<text>a</text><content><role>x</role><text>b</text></content><sha1>abc</sha1>", "full", "abc"),
    ],
)
def test_the_states_of_a_text(tmp_path, xml, content, sha1):
    (tmp_path / "one.xml").write_text(
        "<mediawiki><page><title>A</title><id>1</id><revision><id>1</id>"
        f"<timestamp>2020-01-01T00:00:00Z</timestamp>{xml}</revision></page></mediawiki>"
    )
    ((_, revision, _),) = read(tmp_path / "one.xml")
    assert (revision.content, revision.sha1) == (content, sha1)


def test_the_content_export_hides_users_comments_and_texts():
    path = shared("wikipedia/history/simplewiki-content-export.xml")
    revisions, xml = [revision for _, revision, _ in read(path)], path.read_text(encoding="utf-8")
    assert len(revisions) == xml.count("<revision>")
    assert sum(each.user_name is None for each in revisions) == xml.count("<contributor deleted") > 0
    assert sum(each.comment_hidden for each in revisions) == xml.count("<comment deleted") > 0


def test_a_folder_gives_each_dump_once(tmp_path):
    (tmp_path / "deep").mkdir()
    for name in ("a.xml", "deep/history9.xml-p1p9.bz2", "SHA256SUMS", "._a.xml"):
        (tmp_path / name).write_text("x")
    found = find_files([tmp_path, tmp_path / "a.xml"])
    assert [Path(file.name).name for file in found] == ["a.xml", "history9.xml-p1p9.bz2"]
    for absent in (tmp_path / "absent.xml", ""):
        with pytest.raises(KbqError, match="no file or folder"):
            find_files([absent])


def test_a_file_name_need_not_be_utf_8(tmp_path):
    odd = tmp_path / os.fsdecode(b"caf\xe9.xml")
    odd.touch()
    assert one_file(odd).name.endswith("caf\\xe9.xml")


def test_wikis_are_told_apart_by_what_both_files_say():
    old, new = Wiki(url="http://en.wikipedia.org"), Wiki("enwiki", url="https://en.wikipedia.org")
    assert not old.differs_from(new) and not Wiki().differs_from(new)
    assert old.differs_from(Wiki("dewiki", url="https://de.wikipedia.org"))
    assert old.completed_by(new) == new.completed_by(old) == new
