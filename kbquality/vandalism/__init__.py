"""The vandalism corpus of Heindorf et al. (2015) and its analyses. Its rules are in cypher/corpus/."""
