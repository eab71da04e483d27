"""The `kbq` command. Each subcommand parses, makes one call of the Python API and prints.

Modules here import the rest of the package inside their functions, so that `--help` answers at once.
"""

import io
import os
import sys
from typing import Annotated

import typer

from kbquality.cli import completeness, core, export, load, patrol, reputation, risk, vandalism
from kbquality.cli.options import StoreOption, UriOption, end_progress
from kbquality.errors import KbqError

app = typer.Typer(rich_markup_mode=None, pretty_exceptions_enable=False, no_args_is_help=True)
app.add_typer(load.app)
app.add_typer(core.app)
app.add_typer(completeness.app)
app.add_typer(vandalism.app)
app.add_typer(reputation.app)
app.add_typer(risk.app)
app.add_typer(patrol.app)
app.add_typer(export.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"kbq {version('kbquality')}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def _before_command(
    store: StoreOption = None,
    uri: UriOption = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """What was damaged, whom to trust and what is still missing in Wikidata and Wikipedia.

    Start with "kbq demo", "kbq load --class Q8502" or "kbq load FILE".
    """
    os.environ.update(
        {name: str(value) for name, value in (("KBQ_STORE", store), ("NEO4J_URI", uri)) if value}
    )


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")
    try:
        app(prog_name="kbq")
    except (KbqError, OSError) as error:
        from kbquality.views.output import printable

        end_progress()
        sys.exit("kbq: " + "\n".join(map(printable, str(error).splitlines())))
    finally:
        end_progress()
