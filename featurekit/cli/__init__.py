"""The command line. Its modules import the rest of featurekit inside their commands, to start at once."""

import gc
import os
import sys
from typing import Annotated

import typer

import featurekit
from featurekit.cli import describe, evaluate, extract, inspect, listing, new_plugin, storage, transcribe
from featurekit.contract.problem import FeaturekitError, Problem
from featurekit.contract.resources import CURRENT, Resources

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
app.command()(extract.extract)
app.command()(transcribe.transcribe)
app.command()(inspect.inspect)
app.command()(evaluate.evaluate)
app.command()(listing.plugins)
app.command()(listing.recipes)
app.command()(describe.describe)
app.command()(new_plugin.new_plugin)
app.add_typer(storage.models, name="models")
app.add_typer(storage.cache, name="cache")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"featurekit {featurekit.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Turn speech recordings and transcripts into one feature matrix.

    Start with: featurekit extract FOLDER --plugins pause,mfcc,dte
    """


def main() -> None:
    # Patient data: no library may report on its use.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    CURRENT.set(Resources(dedicated=True))
    try:
        app(prog_name="featurekit")
    except Exception as error:
        if "--debug" in sys.argv:
            import traceback

            traceback.print_exc()
        expected = isinstance(error, FeaturekitError | Problem | OSError)
        fault = f"unexpected {type(error).__name__}: {error}. --debug shows the traceback."
        print(f"Error: {error if expected else fault}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # Spares the exit a last collection, which takes a second once torch is loaded.
