"""Patrol: following a wiki, the review queue and the scoring service."""
