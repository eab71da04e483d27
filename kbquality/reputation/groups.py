"""The groups that an editor belongs to, broadest first."""

import ipaddress
from typing import TypedDict

from iptocc import country_code

# Roughly a provider's block, then one customer's or neighbourhood's.
_PREFIXES = {4: (16, 24), 6: (32, 64)}


class Subject(TypedDict):
    key: str
    name: str
    level: int | None  # its place among the groups that a member starts from; None if none does
    groups: list[str]


WIKI = Subject(key="wiki:all", name="all pages", level=0, groups=[])


def ranges_of(name: str) -> list[str]:
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return []
    return [str(ipaddress.ip_network((address, bits), strict=False)) for bits in _PREFIXES[address.version]]


def subjects_of(user_key: str, name: str, account: str) -> list[Subject]:
    """The editor's groups, then the editor."""
    chain = [Subject(key=f"account:{account}", name=account, level=0, groups=[])]
    ranges = ranges_of(name) if account == "ip" else []
    for level, network in enumerate(ranges, 1):
        chain.append(Subject(key=f"range:{network}", name=network, level=level, groups=_keys(chain)))
    if ranges and (country := country_code(name)):
        chain.append(Subject(key=f"country:{country}", name=country, level=None, groups=_keys(chain[:1])))
    return [*chain, Subject(key=f"editor:{user_key}", name=name, level=None, groups=_keys(chain))]


def _keys(subjects: list[Subject]) -> list[str]:
    return [subject["key"] for subject in subjects]
