"""Every feature, declared once for training, scoring, explanations and the manual."""

from collections.abc import Sequence

import numpy as np

from kbquality.risk.arrays import Numbers
from kbquality.risk.edits import Edits
from kbquality.risk.features import editor, item, later, page, text
from kbquality.risk.features.declaring import Feature

GROUPS = {
    "Editor": editor.FEATURES,
    "Page and time": page.FEATURES,
    "Summary and text": text.FEATURES,
    "Items": item.FEATURES,
    "Later evidence": later.FEATURES,
}
FEATURES: dict[str, Feature] = {feature.name: feature for group in GROUPS.values() for feature in group}
ZERO_DELAY = [name for name, feature in FEATURES.items() if not feature.later]


def values_of(edits: Edits, names: Sequence[str]) -> Numbers:
    """A row for each edit and a column for each name."""
    values = np.empty((len(edits), len(names)), np.float32, order="F")
    with np.errstate(over="ignore"):
        for place, name in enumerate(names):
            values[:, place] = FEATURES[name].function(edits)
    return values
