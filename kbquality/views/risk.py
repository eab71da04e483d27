"""Models, their evaluation and their scores: for a terminal, as a plot and as a model card."""

from typing import Any

import pandas as pd

from kbquality.outputs import Destination, binary_output, text_output
from kbquality.risk.evaluation import Evaluation, hold_out_figures
from kbquality.risk.measures import ACCURACY, FAIRNESS
from kbquality.risk.model import Card, Model
from kbquality.views.output import facts, table
from kbquality.views.plots import plot_format, rendered

_INTERVALS = "In brackets: 95% intervals, from resampling editors (rows, if none are named)."
_RANKED = 20
_CARD = """# A revert-risk model of kbquality

It estimates the chance that {what}. Use it to choose which edits a person looks at. Do not use it to
judge an editor: honest edits are reverted too, and the model repeats the habits of those who revert.
It is less accurate on another wiki or in another period.

## Training

```
{training}
```

## Evaluation

```
{evaluation}
```

## Features

{features}
"""


def card_facts(card: Card) -> dict[str, object]:
    settings = card.settings
    return {
        "Learned from": f"{', '.join(card.data)}, {card.first_time:%Y-%m-%d} to {card.cutoff:%Y-%m-%d}",
        "Edits": f"{card.edits:,}, of which {card.positives:,} bad",
        "Given labels": f"{card.verdicts:,}, from verdicts or tables",
        "Features": f"{len(card.features)}"
        + ", with later evidence" * settings.audit
        + ", none about the editor" * (not settings.editor_features)
        + f", with the encoder {settings.encoder}" * bool(settings.encoder),
        "Fairness": f"unregistered editors' log-odds move by {card.unregistered_offset:g}"
        if settings.fair
        else "off",
        "Seed": str(settings.seed),
    }


def trained_text(model: Model, path: Destination) -> str:
    figures = hold_out_figures(model)
    held_out = f"ROC-AUC {figures['roc_auc']:.3f}, PR-AUC {figures['pr_auc']:.3f}"
    listed = facts(card_facts(model.card) | {"On its hold-out": held_out, "Saved to": str(path)})
    return f'{listed}\n\n"kbq evaluate" shows how accurate and fair it is, and "kbq score" applies it.'


def evaluation_text(result: Evaluation) -> str:
    rows = result.measures
    rows = rows.assign(
        figure=[f"{each.value:.3f} [{each.low:.3f}, {each.high:.3f}]" for each in rows.itertuples()]
    )
    parts = [f"Tested on {result.tested_on}.\n{result.edits:,} edits, of which {result.positives:,} bad."]
    for editors, accuracy in rows[rows["measure"].isin(ACCURACY)].groupby("editors"):
        wide = accuracy.pivot(index="measure", columns="scorer", values="figure")
        wide = wide.loc[list(ACCURACY), accuracy["scorer"].unique()].rename(index=ACCURACY)
        parts.append(table(wide.reset_index(names=f"{str(editors).capitalize()} editors")))
    parts[0] += f" {_INTERVALS}"
    fairness = rows[rows["measure"].isin(FAIRNESS)]
    if len(fairness):
        parts.append(
            "Fairness at recall 0.75\n"
            + facts(dict(zip(fairness["measure"].map(FAIRNESS), fairness["figure"], strict=True)))
        )
    for title, study in (
        ("Variants", result.variants),
        ("Features by information gain", None if result.ranking is None else result.ranking.head(_RANKED)),
        ("The best few features, on the hold-out", result.subsets),
    ):
        if study is not None:
            parts.append(f"{title}\n{table(study)}")
    return "\n\n".join(parts)


def scores_text(rows: pd.DataFrame, limit: int | None) -> str:
    shown = rows.head(limit) if limit else rows
    shown = shown.drop(columns="link").assign(time=shown["time"].dt.strftime("%Y-%m-%d %H:%M"))
    more = f"\n\n{len(shown):,} of {len(rows):,} rows. --limit 0 or --format csv gives all." * (
        len(shown) < len(rows)
    )
    return table(shown) + more


def save_model_card(result: Evaluation, path: Destination) -> None:
    """Markdown."""
    card = result.model
    with text_output(path) as file:
        file.write(
            _CARD.format(
                what="a person calls an edit vandalism"
                if card and card.settings.audit
                else "an edit is reverted",
                training=facts(card_facts(card) | card.versions)
                if card
                else "Not known: only its scores were given.",
                evaluation=evaluation_text(result),
                features=", ".join(f"`{name}`" for name in card.features) if card else "Not known.",
            )
        )


def save_curves(result: Evaluation, path: Destination) -> None:
    """The ROC and precision-recall curves, as PNG or SVG by the file's ending."""
    kind = plot_format(path, ("png", "svg"))
    with binary_output(path) as file:
        file.write(rendered(lambda: _figure(result), kind))


def _figure(result: Evaluation) -> Any:
    from matplotlib.figure import Figure

    figure = Figure((10, 4.8), layout="constrained")
    roc, precision = figure.subplots(1, 2)
    for (scorer, editors), curve in result.curves.groupby(["scorer", "editors"], sort=False):
        roc.plot([0, *curve["false_positives"]], [0, *curve["recall"]], label=f"{scorer}: {editors} editors")
        precision.step([0, *curve["recall"]], [curve["precision"].iloc[0], *curve["precision"]])
    roc.set(xlabel="Good edits flagged", ylabel="Bad edits found (recall)", title="ROC")
    precision.set(
        xlabel="Bad edits found (recall)",
        ylabel="Flagged edits that are bad",
        title="Precision",
        ylim=(0, 1.02),
    )
    roc.legend(loc="lower right")
    figure.suptitle(f"{result.edits:,} edits, of which {result.positives:,} bad")
    return figure
