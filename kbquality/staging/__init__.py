"""Revision records in, graph tables out: parallel and checkpointed."""
