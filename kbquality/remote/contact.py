"""How a host's operators can reach the person who runs kbq."""

import os
import re
from pathlib import Path

import platformdirs

from kbquality.errors import KbqError
from kbquality.progress import Progress

_REACHABLE = re.compile(r"\S+@\S+\.\S+|https?://\S+|User:\S", re.IGNORECASE)
_EXAMPLES = "an email address, a web address or User:YourName"


def contact_file() -> Path:
    return platformdirs.user_config_path("kbquality") / "contact"


def known_contact(given: str | None) -> str | None:
    if contact := (given or "").strip() or os.environ.get("KBQ_CONTACT", "").strip():
        return _checked(contact, "The contact")
    path = contact_file()
    saved = path.read_text(encoding="utf-8-sig", errors="replace").strip() if path.is_file() else ""
    return _checked(saved, f"The contact in {path}") if saved else None


def ask_for_contact(progress: Progress) -> str:
    answer = progress.ask(f"Wikimedia asks every program for its user's contact ({_EXAMPLES}):")
    if not answer or not answer.strip():
        raise KbqError(
            f"Wikimedia asks every program for its user's contact. Set KBQ_CONTACT to {_EXAMPLES}."
        )
    contact, path = _checked(answer.strip(), "The contact"), contact_file()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{contact}\n", encoding="utf-8")
        progress.note(f"The contact is kept in {path}.")
    except OSError as error:
        progress.note(f"The contact cannot be kept in {path} ({error.strerror}). Set KBQ_CONTACT instead.")
    return contact


def _checked(contact: str, subject: str) -> str:
    if not (contact.isprintable() and len(contact) <= 200 and _REACHABLE.search(contact)):
        raise KbqError(f"{subject} must be one short line with {_EXAMPLES}.")
    return contact
