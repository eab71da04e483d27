"""Made-up wikis with known answers, written as real export files."""
