"""Why a model gave an edit its score, in words."""

import math

import numpy as np
import pandas as pd

from kbquality.risk.features import FEATURES
from kbquality.risk.model import Model, sentence_of
from kbquality.risk.wording import WORD_COUNTS

_REASONS, _LEAST_EFFECT = 3, 0.05  # in log-odds
_DURATIONS = {"year": 31_557_600, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}


def reasons_for(model: Model, inputs: pd.DataFrame) -> list[list[str]]:
    """For each edit, the features that raised its score most, with their values."""
    names = model.card.features
    values = inputs[names].to_numpy(float)
    effects = np.where(np.isnan(values), 0, model.contributions(inputs))
    if "unregistered" in names:
        effects[:, names.index("unregistered")] += (
            model.card.unregistered_offset * inputs["unregistered"].to_numpy()
        )
    return [
        [
            _reason(names[place], row[place])
            for place in np.argsort(-effect)[:_REASONS]
            if effect[place] > _LEAST_EFFECT
        ]
        for row, effect in zip(values, effects, strict=True)
    ]


def duration(seconds: float) -> str:
    unit, size = next(((unit, size) for unit, size in _DURATIONS.items() if seconds >= size), ("second", 1))
    count = math.floor(seconds / size)
    return f"{count} {unit}{'s' * (count != 1)}"


def _reason(name: str, value: float) -> str:
    sentence = sentence_of(name)
    match FEATURES[name].unit if name in FEATURES else "number" if name in WORD_COUNTS else None:
        case "flag":
            return sentence if value else f"{sentence}: no"
        case "share":
            return f"{sentence}: {value:.0%}"
        case "seconds":
            return f"{sentence}: {duration(value)}"
        case "number":
            return f"{sentence}: {value:,.0f}" if abs(value) >= 10 else f"{sentence}: {value:.2g}"
    return sentence
