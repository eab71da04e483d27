"""What all plots share: their file formats and how they are drawn."""

import io
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from kbquality.errors import KbqError
from kbquality.outputs import Destination, check_destination

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "kbq",
    "text.parse_math": False,
    "date.converter": "concise",
}


def plot_format(path: Destination, kinds: Sequence[str] = ("png", "svg", "html")) -> str:
    """Lets a caller refuse a file before the work is done."""
    file = check_destination(path)
    kind = file.suffix.lower().removeprefix(".")
    if kind not in kinds:
        raise KbqError(f'A plot is a .{", .".join(kinds[:-1])} or .{kinds[-1]} file, not "{file.name}".')
    return kind


def rendered(draw: Callable[[], Figure], kind: str) -> bytes:
    import matplotlib

    file = io.BytesIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type")) if kind == "svg" else None
        draw().savefig(file, format=kind, dpi=130, metadata=metadata)
    return file.getvalue()
