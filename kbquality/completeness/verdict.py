"""What the figures amount to, in plain words."""

from dataclasses import dataclass
from typing import Literal

from kbquality.completeness.features import GROWTH
from kbquality.completeness.metrics import RHO_PERIODS

Verdict = Literal["complete", "growing", "incomplete", "driven by imports", "too little data"]

MIN_RECAPTURES = 10
MIN_MEMBERS = 5  # one much-edited item gives any number of recaptures, and says nothing about others
PAPER_COMPLETE_RHO = 0.001  # Luggen et al. (2019), Table 1
INCOMPLETE_GAP = 0.1  # the same table
# Chosen on the training classes of the published series: see docs/estimators.md.
COMPLETE_GAP = 0.02
COMPLETE_CHANCE = 0.15
COMPLETE_GROWTH_WITHOUT_FORECAST = 0.005


@dataclass(frozen=True)
class Evidence:
    seen: int
    mentioned: int
    periods: int
    recaptures: int  # sightings after a member's first
    size: float | None
    recent: int  # members first seen in the last `recent_periods`
    recent_imported: int
    recent_periods: int
    imported_untouched: int  # imported members that were never seen again
    growth_chance: float | None


def is_complete(seen: float, size: float, recent: float, growth_chance: float | None) -> bool:
    if growth_chance is None:
        settled = recent <= seen * COMPLETE_GROWTH_WITHOUT_FORECAST
    else:
        settled = recent <= seen * GROWTH and growth_chance <= COMPLETE_CHANCE
    return settled and size <= seen * (1 + COMPLETE_GAP)


def judge(evidence: Evidence) -> tuple[Verdict, str]:
    """The verdict and a sentence that gives its reason."""
    seen, size, recent = evidence.seen, evidence.size, evidence.recent
    lately = f"in the last {evidence.recent_periods} periods"
    if evidence.mentioned < seen / 2:
        return "too little data", (
            f"Only {evidence.mentioned:,} of the {seen:,} members are mentioned in the history. "
            "Load more of it."
        )
    if evidence.recent_imported > max(COMPLETE_GAP * seen, recent / 2):
        return "driven by imports", (
            f"{evidence.recent_imported:,} of the {seen:,} members arrived in bulk {lately}, "
            "and editing cannot tell how many the next import will bring."
        )
    if evidence.imported_untouched > seen / 2:
        return "driven by imports", (
            f"{evidence.imported_untouched:,} of the {seen:,} members arrived in bulk and were never seen "
            "again, so editing says little about what the imports left out."
        )
    if size is None or _too_thin(evidence):
        return _too_little_data(evidence)
    missing = (
        f"{f'about {size - seen:,.0f}' if size - seen >= 1 else 'hardly any'} more than the {seen:,} seen"
    )
    if size > seen * (1 + INCOMPLETE_GAP):
        return "incomplete", f"Many members were seen only once: editing would find {missing}."
    if is_complete(seen, size, recent, evidence.growth_chance):
        return "complete", "Editing keeps meeting the same members and has all but stopped finding new ones."
    reason = f"Editing would find {missing}, and {recent:,} arrived {lately}"
    if evidence.growth_chance is not None:
        reason += f"; the chance of growing by over {GROWTH:.0%} in a year is {evidence.growth_chance:.0%}"
    return "growing", f"{reason}."


def judge_as_paper(evidence: Evidence, sor_rho: float) -> tuple[Verdict, str]:
    """By the authors' thresholds, except that too few recaptures are never called complete."""
    if _too_thin(evidence):
        return _too_little_data(evidence)
    reason = f"SOR's rho is {sor_rho:.4f}"
    if sor_rho < PAPER_COMPLETE_RHO:
        return "complete", f"{reason}, and the paper calls a class complete below {PAPER_COMPLETE_RHO}."
    if sor_rho > INCOMPLETE_GAP:
        return "incomplete", f"{reason}, and the paper calls a class incomplete above {INCOMPLETE_GAP}."
    return "growing", f"{reason}, between the paper's limits for complete and incomplete."


def confirm_complete(worst: Evidence, explanation: str, paper: bool) -> tuple[Verdict, str]:
    """A sample shows a class complete only if its upper limits for size and growth do."""
    seen, size = worst.seen, worst.size or 0
    if is_complete(seen, size, 0 if paper else worst.recent, None):
        return "complete", explanation
    return "too little data", (
        f"The members read look complete, but are too few to show it: up to {size - seen:,.0f} may be "
        f"unseen, and up to {worst.recent:,} may have arrived in the last {worst.recent_periods} periods."
    )


def _too_thin(evidence: Evidence) -> bool:
    return (
        evidence.periods < RHO_PERIODS or evidence.recaptures < MIN_RECAPTURES or evidence.seen < MIN_MEMBERS
    )


def _too_little_data(evidence: Evidence) -> tuple[Verdict, str]:
    if not evidence.seen:
        reason = "No member has been seen."
    elif not evidence.recaptures:
        reason = "No member was seen in two different periods, so nothing shows how many are missing."
    elif evidence.periods < RHO_PERIODS:
        reason = f"Members were seen in only {evidence.periods} periods, and a verdict needs {RHO_PERIODS}."
    elif evidence.seen < MIN_MEMBERS:
        reason = f"A verdict needs {MIN_MEMBERS} members seen, and the class has {evidence.seen}."
    else:
        reason = (
            f"A verdict needs {MIN_RECAPTURES} repeat sightings, and the class has {evidence.recaptures}."
        )
    return "too little data", reason
