"""What an entity's id tells about it."""

from kbquality.sources.filters import Wanted

ENTITY_ID = r"[A-Z][1-9]\d*(?:-[FS][1-9]\d*)?"  # with a lexeme's forms and senses

INSTANCE_OF, SUBCLASS_OF = "P31", "P279"
ENTITY_NAMESPACES = {"Q": 0, "P": 120, "L": 146}
_TITLE_PREFIXES = {"P": "Property:", "L": "Lexeme:"}


def owner_and_part(entity_id: str) -> tuple[str, str | None]:
    owner, _, part = entity_id.partition("-")
    return owner, entity_id if part else None


def title_of(entity_id: str) -> str:
    return _TITLE_PREFIXES.get(entity_id[0], "") + entity_id


def keeps_entity(wanted: Wanted, entity_id: str) -> bool:
    members, namespaces = wanted.members, wanted.namespaces
    return (members is None or entity_id in members) and (
        namespaces is None or ENTITY_NAMESPACES.get(entity_id[0]) in namespaces
    )
