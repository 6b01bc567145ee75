"""`featurekit plugins` and `featurekit recipes`."""

import json
from typing import Any

from featurekit.cli import options
from featurekit.cli.summary import print_columns

_HEADINGS = {
    "feature": "Features, for --plugins",
    "step": "Steps, for --set and --use",
    "hooks": "Formats, corpus readers and observers",
    "broken": "Not usable",
}


def plugins(as_json: options.Json = False) -> None:
    """List the installed plugins."""
    from featurekit.commands.listing import installed_plugins

    found = installed_plugins()
    if as_json:
        print(json.dumps(found, indent=2))
        return
    for kind, heading in _HEADINGS.items():
        if rows := [one for one in found if one["kind"] == kind]:
            print(f"{heading}:")
            print_columns([("", one["name"], _origin(one), one["error"] or one["summary"]) for one in rows])
            print()
    print("For more: featurekit describe NAME")


def recipes(as_json: options.Json = False) -> None:
    """List the recipes: named configurations, such as each paper's."""
    from featurekit.commands.listing import installed_recipes

    found = installed_recipes()
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        print_columns([(one["name"], _origin(one), one["summary"]) for one in found])


def _origin(item: dict[str, Any]) -> str:
    return f"{item['distribution']} {item['version']}"
