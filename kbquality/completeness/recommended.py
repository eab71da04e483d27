"""The one estimate to lead with."""

from kbquality.completeness.estimators import Floats
from kbquality.completeness.sightings import Flags, Sightings


def recommended_band(sightings: Sightings, imported: Flags) -> Floats:
    """Size, low and high after each period: the imported members as a known part, plus the rest."""
    rest: Floats = sightings.frequencies(~imported).intervals(["chao2"])[:, 0]
    return rest + sightings.arrivals(imported).cumsum()
