"""`featurekit new-plugin`."""

from typing import Annotated

import typer

from featurekit.cli.summary import say


def new_plugin(
    name: Annotated[str, typer.Argument(help="In lower case; it starts each column's name.")],
) -> None:
    """Write ./featurekit-NAME/, a working plugin with a test."""
    from featurekit.commands.new_plugin import write_plugin

    folder = write_plugin(name)
    say(
        f'Wrote {folder}. Next:\n  pip install -e "./{folder}[test]"\n  pytest {folder}\n'
        f"  featurekit extract FOLDER --plugins {name}"
    )
