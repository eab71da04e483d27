"""Bytes in, revision records out. No graph and no diffs."""
