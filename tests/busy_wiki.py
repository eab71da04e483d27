"""A random history that is hard on the loader."""

import random
from datetime import timedelta

from kbquality.simulation.wiki import SimulatedWiki

USERS = ["Ada", "Bo", "Cy", "TidyBot", "192.0.2.7", "2001:db8::1", None]
AWKWARD = ['say "hi", twice', "back\\slash\\", "two\nlines", "ü 山 🗻", " padded ", "=1+1", "NULL"]


def busy_wiki(seed, edits=160):
    """A few pages where every kind of edit and revert follows every other."""
    chance, wiki = random.Random(seed), SimulatedWiki()
    pages = [wiki.item("Q1"), wiki.item("Q2"), wiki.item("Q3"), wiki.page("Alps"), wiki.page("Talk:Alps", 1)]
    for _ in range(edits):
        page, user, luck = chance.choice(pages), chance.choice(USERS), chance.random()
        wiki.tick = timedelta(seconds=chance.choice([0, 60, 10**6]))
        can_revert = len({edit.user for edit in page.edits}) > 1
        if can_revert and luck < 0.15:
            page.rollback(user)
        elif can_revert and luck < 0.25:
            page.undo(user)
        elif can_revert and luck < 0.3:
            page.restore(user, chance.choice(page.edits))
        elif can_revert and luck < 0.35:
            page.save(user, page.edits[-1].content, "Protected")
        elif not page.is_item:
            words = chance.sample([*AWKWARD, "[[Category:Peaks]]", "[[Category:Lakes]]"], 3)
            page.save(user, " ".join(words), chance.choice(["", *AWKWARD]))
        elif page.edits and "redirect" in page.edits[-1].content:
            page.restore(user, page.edits[0])
        elif page.edits and luck < 0.4:
            page.redirect(user, "Q9")
        elif luck < 0.55:
            page.edit(user, label=chance.choice(AWKWARD), language=chance.choice(["en", "de"]))
        else:
            value = chance.choice([None, "Q1", "Q5", "Q6", ["Q5", "Q7"], *AWKWARD[:3]])
            page.edit(user, {chance.choice(["P31", "P279", "P17"]): value})
    return wiki
