"""Pure functions that say what an edit did."""
