"""A simulated class of known size."""

import random
from datetime import UTC, datetime, timedelta

SIZE, WELL_KNOWN = 400, 100
LABEL = '=<script>alert("$x^$")</script> 山\x1b[31m'


def mountains(wiki, size=SIZE):
    """Class Q1 has 400 members. Editors visit the 100 in Q39 often, and the 300 in Q38 seldom."""
    chance = random.Random(0)
    wiki.item("Q1").edit("Ada", label=LABEL)
    for month in range(36):
        wiki.now = datetime(2020, 1, 1, 1, tzinfo=UTC) + timedelta(days=30 * month)
        for number in range(size):
            if chance.random() < (0.3 if number < WELL_KNOWN else 0.03):
                item, user = wiki.item(f"Q{1000 + number}"), f"Editor {chance.randrange(30)}"
                if not item.edits:
                    item.edit(user, {"P31": "Q1", "P17": "Q39" if number < WELL_KNOWN else "Q38"})
                item.edit(user, {"P131": f"Q{500 + month}"})
    return wiki
