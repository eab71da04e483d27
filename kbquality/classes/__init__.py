"""Classes in a store: their members, size, breakdowns and gaps."""
