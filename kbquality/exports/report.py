"""`write_report`: gathers the three analyses for one HTML file."""

from collections.abc import Callable

from kbquality.classes.estimating import estimate_class
from kbquality.classes.gaps import find_gaps
from kbquality.classes.groups import rank_classes
from kbquality.classes.members import member_ids
from kbquality.errors import KbqError
from kbquality.outputs import Destination, Exported, text_output
from kbquality.overview import status
from kbquality.reputation.ranking import Kind, rank_reputation
from kbquality.store import StoreLike, as_store
from kbquality.vandalism.analyses import Label, analyse_vandalism
from kbquality.views.report import ROWS, Findings, report_html


def write_report(path: Destination, *, store: StoreLike = None, class_id: str | None = None) -> Exported:
    """Completeness, vandalism and reputation of the store or a class. A part that cannot be had says why."""
    store, missing = as_store(store), {}

    def attempt[T](part: str, analysis: Callable[[], T]) -> T | None:
        try:
            return analysis()
        except KbqError as error:
            missing[part] = str(error)
            return None

    with text_output(path) as file:
        with store.loaded() as loaded:
            if class_id is not None:
                member_ids(loaded, class_id)
        overview = status(store=store)
        store.progress.stage("Estimating completeness")
        classes = None if class_id else attempt("completeness", lambda: rank_classes(store=store).rows)
        if classes is not None:
            classes = classes.sort_values("members", ascending=False, kind="stable").head(ROWS)
        shown = class_id or (classes["class"].iloc[0] if classes is not None and len(classes) else None)
        estimate = attempt("completeness", lambda: estimate_class(shown, store=store)) if shown else None
        gaps = attempt("gaps", lambda: find_gaps(shown, store=store).rows) if estimate else None
        label: Label = "reverted" if overview.vandalism is None else "vandalism"
        damage = attempt(
            "vandalism", lambda: analyse_vandalism(store=store, label=label, limit=ROWS, class_id=class_id)
        )
        kinds: list[Kind] = ["editor", "page"]
        if class_id is None:
            kinds += ["range", "property", "class"] if overview.items else ["range", "category"]
        worst = {
            kind: rank_reputation(kind, store=store, class_id=class_id, worst_first=True, limit=ROWS)
            for kind in kinds
        }
        best = rank_reputation(store=store, class_id=class_id, limit=ROWS)
        store.progress.stage("Drawing")
        findings = Findings(
            overview, class_id is not None, classes, estimate, gaps, label, damage, best, worst, missing
        )
        file.write(report_html(findings))
    return Exported([str(path)], 1, "report")
