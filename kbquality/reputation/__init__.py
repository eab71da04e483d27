"""Whom and what to trust. The figures come from cypher/reputation/."""
