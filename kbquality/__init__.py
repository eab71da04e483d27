"""What was damaged, whom to trust and what is still missing in Wikidata and Wikipedia."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kbquality.errors import KbqError as KbqError
    from kbquality.loading import load as load
    from kbquality.overview import status as status
    from kbquality.progress import Progress as Progress
    from kbquality.querying import list_queries as list_queries
    from kbquality.querying import query as query
    from kbquality.store import Store as Store

# Imported on first use, so that `kbq --help` does not wait for pandas.
_HOMES = {
    "KbqError": "errors",
    "Progress": "progress",
    "Store": "store",
    "list_queries": "querying",
    "load": "loading",
    "query": "querying",
    "status": "overview",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'kbquality' has no attribute {name!r}")
        return getattr(import_module(f"kbquality.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
