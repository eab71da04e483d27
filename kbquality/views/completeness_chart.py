"""A class's growth in a few lines of a terminal."""

import numpy as np

from kbquality.classes.results import ClassEstimate

WIDTH, HEIGHT = 64, 8
_SEEN, _UNSEEN, _IMPORT = "█", "░", "^"


def chart(result: ClassEstimate) -> str:
    """Empty when there are too few periods to show a course."""
    series = result.series
    if len(series) < 4:
        return ""
    periods = series["period"].to_numpy()
    moments = np.linspace(periods[0], periods[-1], WIDTH).round()
    shown = np.searchsorted(periods, moments, side="right") - 1
    seen, size = (series[name].to_numpy(dtype=float)[shown] for name in ("distinct", "recommended"))
    # Early estimates can leap far above the rest, and would flatten the picture.
    top = np.nanmax([seen[-1], size[-1], np.minimum(np.nan_to_num(size).max(), 2 * seen[-1])])
    margin = len(f"{top:,.0f}")
    lines = []
    for level in range(HEIGHT, 0, -1):
        height = top * (level - 0.5) / HEIGHT
        cells = np.where(seen >= height, _SEEN, np.where(size >= height, _UNSEEN, " "))
        tick = f"{top:,.0f}" if level == HEIGHT else ""
        lines.append(f"{tick:>{margin}} │{''.join(cells)}".rstrip())
    marks = np.full(WIDTH, "─")
    marks[np.searchsorted(moments, [each.period for each in result.imports])] = _IMPORT
    first, last = (
        str(series["start"].iloc[end]) if "start" in series else f"period {periods[end]}" for end in (0, -1)
    )
    key = f"{_SEEN} seen  {_UNSEEN} estimated but unseen" + f"  {_IMPORT} bulk import" * bool(result.imports)
    lines += [f"{0:>{margin}} └{''.join(marks)}", f"{'':{margin}}  {first}{last:>{WIDTH - len(first)}}"]
    return "\n".join([*lines, f"{'':{margin}}  {key}"])
