"""`featurekit describe`."""

import json
import sys
from typing import Annotated

import typer

from featurekit.cli import options


def describe(
    name: Annotated[str, typer.Argument(help="A plugin or a recipe.")], as_json: options.Json = False
) -> None:
    """Show a plugin's or recipe's options, columns and reference."""
    from featurekit.commands import describe
    from featurekit.installed.discovery import Catalogue

    about = describe.describe(name, Catalogue())
    if as_json:
        print(json.dumps(about, indent=2))
    elif sys.stdout.isatty():
        from rich.console import Console
        from rich.markdown import Markdown

        Console().print(Markdown(describe.markdown(about)))
    else:
        print(describe.markdown(about), end="")
