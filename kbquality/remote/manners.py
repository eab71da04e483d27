"""Says who is asking, keeps to a host's pace, and tries again after a passing failure."""

import ipaddress
import math
import os
import re
import string
import time
from collections.abc import Callable
from email.utils import mktime_tz, parsedate_tz
from importlib.metadata import version
from urllib.parse import quote, urlsplit

from kbquality.errors import KbqError, NoAnswerError
from kbquality.progress import SILENT, Progress
from kbquality.remote.contact import ask_for_contact, known_contact

WIKIMEDIA_RATE = 200  # requests a minute, Wikimedia's limit for a client that gives a contact
FIRST_BACKOFF_SECONDS = 5.0  # the least that Wikimedia's robot policy asks for
MAX_BACKOFF_SECONDS = 120.0
MAX_WAIT_SECONDS = 900.0  # over all the repeats of one request; Wikidata can lag for many minutes
MAX_TRIES = 10

_WIKIMEDIA = re.compile(
    r"(.+\.)?(wik(i(pedia|data|media|books|news|quote|source|versity|voyage|functions)|tionary)|mediawiki)\.org\.?"
)


class TryAgain(Exception):
    """A failure that may pass. `seconds` is the wait that the host asks for, or its Retry-After header."""

    def __init__(self, cause: str, seconds: float | str | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.seconds = _retry_after(seconds) if isinstance(seconds, str) else seconds


class Manners:
    """One for a whole command, used from one thread, so that each host gets one request at a time."""

    def __init__(self, contact: str | None = None, progress: Progress = SILENT, waits: bool = True) -> None:
        """Without `waits`, a failure is reported at once."""
        self.waits = waits
        self.progress = progress
        self._contact = contact
        self._free_at: dict[str, float] = {}

    def user_agent(self, url: str) -> str:
        self._contact = known_contact(self._contact)
        if self._contact is None and is_wikimedia(url):
            self._contact = ask_for_contact(self.progress)
        contact = f" ({quote(self._contact, safe=string.punctuation + ' ')})" if self._contact else ""
        return f"kbquality/{version('kbquality')}{contact}"

    def interval(self, url: str) -> float:
        """Seconds from the start of one request to the start of the next."""
        rate = number_setting("KBQ_RATE", WIKIMEDIA_RATE if is_wikimedia(url) else math.inf)
        if rate <= 0:
            raise KbqError("KBQ_RATE must be above 0. It counts requests a minute.")
        return 60 / rate

    def rest(self, url: str, seconds: float) -> None:
        """Holds back the next request to this host."""
        host = host_of(url)
        self._free_at[host] = max(self._free_at.get(host, 0), time.monotonic() + seconds)

    def attempt[T](self, url: str, request: Callable[[], T]) -> T:
        host, tries, waited = host_of(url), 0, 0.0
        # No one else shares a server on this machine, and one that is down should say so soon.
        backoff = 0.001 if is_loopback(url) else FIRST_BACKOFF_SECONDS
        while True:
            pause = max(0, self._free_at.get(host, 0) - time.monotonic())
            if pause > FIRST_BACKOFF_SECONDS and not self.waits:
                raise NoAnswerError(f"{host} has asked for a pause.")
            time.sleep(pause)
            self.rest(url, self.interval(url))
            try:
                return request()
            except TryAgain as failure:
                wait = max(failure.seconds or 0, min(backoff * 2**tries, MAX_BACKOFF_SECONDS))
                tries, waited = tries + 1, waited + wait
                if tries == MAX_TRIES or waited > MAX_WAIT_SECONDS or not self.waits:
                    self.rest(url, 0 if self.waits else wait)
                    when = f"in {math.ceil(wait / 60)} minutes" if wait > MAX_BACKOFF_SECONDS else "later"
                    raise NoAnswerError(
                        f"{host}: {failure.cause}.", f"Run the same command {when}, and it resumes."
                    ) from None
                if wait >= 1:
                    self.progress.note(f"{host}: {failure.cause}. Trying again in {wait:.0f} s.")
                self.rest(url, wait)


def host_of(url: str) -> str:
    return urlsplit(url).hostname or ""


def is_wikimedia(url: str) -> bool:
    return bool(_WIKIMEDIA.fullmatch(host_of(url)))


def is_loopback(url: str) -> bool:
    try:
        return ipaddress.ip_address(host_of(url)).is_loopback
    except ValueError:
        return host_of(url) == "localhost"


def number_setting(name: str, default: float) -> float:
    text = os.environ.get(name, "").strip()
    if text and not re.fullmatch(r"-?\d{1,9}(\.\d+)?", text):
        raise KbqError(f'{name} must be a number, not "{text}".')
    return float(text) if text else default


def _retry_after(header: str) -> float | None:
    if re.fullmatch(r"\d{1,12}(\.\d+)?", header.strip()):
        return float(header)
    date = parsedate_tz(header)
    return max(0, mktime_tz(date) - time.time()) if date and date[0] <= 9999 else None
