"""What was damaged, whom to trust and what is still missing in Wikidata and Wikipedia."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kbquality.backups import backup as backup
    from kbquality.backups import restore as restore
    from kbquality.classes.estimating import estimate_class as estimate_class
    from kbquality.classes.gaps import find_gaps as find_gaps
    from kbquality.classes.gaps import items_to_fix as items_to_fix
    from kbquality.classes.groups import break_down as break_down
    from kbquality.classes.groups import rank_classes as rank_classes
    from kbquality.classes.own_data import estimate_mentions as estimate_mentions
    from kbquality.completeness.estimators import estimate_counts as estimate_counts
    from kbquality.demonstration import demo as demo
    from kbquality.errors import KbqError as KbqError
    from kbquality.exports.corpus import export_corpus as export_corpus
    from kbquality.exports.features import export_features as export_features
    from kbquality.exports.features import export_wsdm_scores as export_wsdm_scores
    from kbquality.exports.network import export_graph as export_graph
    from kbquality.exports.network import revert_network as revert_network
    from kbquality.exports.report import write_report as write_report
    from kbquality.exports.triples import export_triples as export_triples
    from kbquality.loading import load as load
    from kbquality.overview import status as status
    from kbquality.patrol.following import follow as follow
    from kbquality.patrol.serving import serve as serve
    from kbquality.progress import Progress as Progress
    from kbquality.querying import list_queries as list_queries
    from kbquality.querying import query as query
    from kbquality.reputation.blaming import blame as blame
    from kbquality.reputation.ranking import explain_reputation as explain_reputation
    from kbquality.reputation.ranking import rank_reputation as rank_reputation
    from kbquality.risk.evaluation import evaluate as evaluate
    from kbquality.risk.model import load_model as load_model
    from kbquality.risk.scoring import safe_revisions as safe_revisions
    from kbquality.risk.scoring import score_edits as score_edits
    from kbquality.risk.training import train as train
    from kbquality.store import Store as Store
    from kbquality.vandalism.analyses import analyse_vandalism as analyse_vandalism
    from kbquality.vandalism.validation import draw_sample as draw_sample
    from kbquality.vandalism.validation import validate_labels as validate_labels
    from kbquality.vandalism.verdicts import load_verdicts as load_verdicts
    from kbquality.views.completeness_plot import save_plot as save_plot
    from kbquality.views.risk import save_curves as save_curves
    from kbquality.views.risk import save_model_card as save_model_card

# Imported on first use, so that `kbq --help` does not wait for pandas.
_HOMES = {
    "KbqError": "errors",
    "Progress": "progress",
    "Store": "store",
    "analyse_vandalism": "vandalism.analyses",
    "backup": "backups",
    "blame": "reputation.blaming",
    "break_down": "classes.groups",
    "demo": "demonstration",
    "draw_sample": "vandalism.validation",
    "estimate_class": "classes.estimating",
    "estimate_counts": "completeness.estimators",
    "estimate_mentions": "classes.own_data",
    "evaluate": "risk.evaluation",
    "explain_reputation": "reputation.ranking",
    "export_corpus": "exports.corpus",
    "export_features": "exports.features",
    "export_graph": "exports.network",
    "export_triples": "exports.triples",
    "export_wsdm_scores": "exports.features",
    "find_gaps": "classes.gaps",
    "follow": "patrol.following",
    "items_to_fix": "classes.gaps",
    "list_queries": "querying",
    "load": "loading",
    "load_model": "risk.model",
    "load_verdicts": "vandalism.verdicts",
    "query": "querying",
    "rank_classes": "classes.groups",
    "rank_reputation": "reputation.ranking",
    "restore": "backups",
    "revert_network": "exports.network",
    "safe_revisions": "risk.scoring",
    "save_curves": "views.risk",
    "save_model_card": "views.risk",
    "save_plot": "views.completeness_plot",
    "score_edits": "risk.scoring",
    "serve": "patrol.serving",
    "status": "overview",
    "train": "risk.training",
    "validate_labels": "vandalism.validation",
    "write_report": "exports.report",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'kbquality' has no attribute {name!r}")
        return getattr(import_module(f"kbquality.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
