"""Boosted trees stored as plain numbers, so that using them needs only numpy."""

from dataclasses import dataclass

import numpy as np

from kbquality.completeness.estimators import Floats
from kbquality.completeness.sightings import Ints

LEAF = -1


@dataclass(frozen=True)
class Trees:
    """Nodes in preorder: a split's left child is the next node, and its right child `skip` nodes on."""

    roots: Ints
    feature: Ints  # LEAF at a leaf
    value: Floats  # a split's threshold or a leaf's output
    skip: Ints

    def predict(self, inputs: Floats) -> Floats:
        """The sum of the trees for each row of `inputs`."""
        rows = np.arange(len(inputs))[:, None]
        nodes = np.tile(self.roots, (len(inputs), 1))
        while (splitting := self.feature[nodes] != LEAF).any():
            left = inputs[rows, self.feature[nodes]] <= self.value[nodes]
            nodes += splitting * np.where(left, 1, self.skip[nodes])
        return np.asarray(self.value[nodes].sum(axis=1))
