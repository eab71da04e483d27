"""Revert-risk models: their features, training, evaluation and scores."""
