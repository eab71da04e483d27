"""The demo's findings, in words."""

import shlex

from kbquality.demonstration import Demo
from kbquality.views.output import table


def demo_text(demo: Demo) -> str:
    estimate, store = demo.estimate, f"--store {shlex.quote(demo.store)}"
    low, high = estimate.recommended.low, estimate.recommended.high
    interval = f"The estimate's 95% interval is {low:,.0f} to {high:,.0f}. " if low and high else ""
    return f"""This data is simulated, so the truth is known.

{table(demo.findings)}

{interval}Verdict: {estimate.verdict}.
Another {demo.uncaught_vandalism:,} edits by vandals were undone or missed, and so lack the label.

The export is {demo.export}. Try:
  kbq completeness --class {estimate.class_} {store}
  kbq browser {store}
  kbq server stop {store}"""
