"""What was damaged, whom to trust and what is still missing in Wikidata and Wikipedia."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kbquality.classes.estimating import estimate_class as estimate_class
    from kbquality.classes.gaps import find_gaps as find_gaps
    from kbquality.classes.gaps import items_to_fix as items_to_fix
    from kbquality.classes.groups import break_down as break_down
    from kbquality.classes.groups import rank_classes as rank_classes
    from kbquality.classes.own_data import estimate_mentions as estimate_mentions
    from kbquality.completeness.estimators import estimate_counts as estimate_counts
    from kbquality.errors import KbqError as KbqError
    from kbquality.loading import load as load
    from kbquality.overview import status as status
    from kbquality.progress import Progress as Progress
    from kbquality.querying import list_queries as list_queries
    from kbquality.querying import query as query
    from kbquality.store import Store as Store
    from kbquality.views.completeness_plot import save_plot as save_plot

# Imported on first use, so that `kbq --help` does not wait for pandas.
_HOMES = {
    "KbqError": "errors",
    "Progress": "progress",
    "Store": "store",
    "break_down": "classes.groups",
    "estimate_class": "classes.estimating",
    "estimate_counts": "completeness.estimators",
    "estimate_mentions": "classes.own_data",
    "find_gaps": "classes.gaps",
    "items_to_fix": "classes.gaps",
    "list_queries": "querying",
    "load": "loading",
    "query": "querying",
    "rank_classes": "classes.groups",
    "save_plot": "views.completeness_plot",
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
