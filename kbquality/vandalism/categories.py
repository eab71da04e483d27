"""Table 1 of Heindorf et al., with the class tree in place of sorting items by hand."""

import pandas as pd

from kbquality.vandalism.corpus import Corpus

TOP_PAGES = 1000  # as in the paper
# The first that lies above an item's classes names its category.
_ROOTS = {
    "People": "Q5 Q215627",
    "Meta items": "Q4167836 Q4167410 Q11266439 Q13406463 Q17379835 Q17442446",
    "Places": "Q6256 Q515 Q486972 Q56061 Q8502 Q618123 Q82794 Q2221906",
    "Nature": "Q16521 Q7239 Q11173 Q12136 Q6999",
    "Culture": "Q11424 Q7889 Q215380 Q482994 Q349 Q838948 Q47461344 Q2088357",
    "Technology": "Q7397 Q42889 Q39546 Q11016",
    "Society": "Q43229 Q9174 Q34770 Q1656682 Q1190554",
}
_CATEGORY_OF = {root: name for name, roots in _ROOTS.items() for root in roots.split()}


def categories(corpus: Corpus, damage: pd.DataFrame) -> pd.DataFrame:
    """The categories' shares of the most vandalised and the most edited pages, both by revision groups."""
    tops = {"vandalised": _top_pages(damage), "edited": _top_pages(corpus.edits)}
    pages = list(set().union(*tops.values()))
    found = corpus.loaded.graph.table("corpus/categories", pages=pages, roots=list(_CATEGORY_OF))
    found = pd.DataFrame({"page": pages}, dtype=str).merge(found.astype(str), how="left")
    found["category"] = found["category"].replace(_CATEGORY_OF).fillna("(none)")
    table = pd.DataFrame(
        {name: found["page"].isin(top).groupby(found["category"]).sum() for name, top in tops.items()}
    )
    for name, top in tops.items():
        table[f"{name}_share"] = table[name] / len(top)
    return table.sort_values(list(tops), ascending=False, kind="stable").reset_index()


def _top_pages(edits: pd.DataFrame) -> list[str]:
    groups = edits[["page", "group_id"]].drop_duplicates("group_id").groupby("page", observed=True).size()
    return groups.nlargest(TOP_PAGES).index.tolist()
