"""Who made a revision, and what kind of account that is."""

import ipaddress
import re
from functools import lru_cache
from typing import NamedTuple

from kbquality.sources.records import Revision

_TEMPORARY = re.compile(r"~2\d{3}-[\d-]+")
_BOT = re.compile(r"bot(?![^\W\d_])", re.IGNORECASE)


class Editor(NamedTuple):
    key: str
    id: int | None
    name: str
    kind: str


def editor_of(revision: Revision) -> Editor:
    # Nothing says that two hidden or nameless editors are one person.
    if revision.user_name is None:
        return Editor(f"unknown:{revision.id}", None, "(hidden)", "hidden")
    if not revision.user_name and not revision.user_id:
        return Editor(f"unknown:{revision.id}", None, "(no name)", "imported")
    return named_editor(revision.user_name, revision.user_id, revision.user_is_ip)


@lru_cache(maxsize=2**16)
def named_editor(name: str, user_id: int | None, marked_as_ip: bool = False) -> Editor:
    if user_id:
        return Editor(f"id:{user_id}", user_id, name, _account_kind(name))
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        pass
    else:
        name = _as_mediawiki_writes(address)
        return Editor(f"ip:{name}", None, name, "ip")
    if marked_as_ip and re.fullmatch(r"[\d.]+\.xxx", name):  # as Wikipedia showed addresses in 2001
        return Editor(f"ip:{name}", None, name, "ip")
    if marked_as_ip or user_id == 0 or ">" in name:
        return Editor(f"imported:{name}", None, name, "imported")
    return Editor(f"name:{name}", None, name, _account_kind(name))


def _account_kind(name: str) -> str:
    return "temporary" if _TEMPORARY.fullmatch(name) else "bot" if _BOT.search(name) else "registered"


def _as_mediawiki_writes(address: ipaddress.IPv4Address | ipaddress.IPv6Address) -> str:
    if address.version == 4:
        return str(address)
    return ":".join(f"{int(address) >> shift & 0xFFFF:X}" for shift in range(112, -1, -16))
