"""Writes docs/plugins/ and the README's plugin table from the plugins. Run it after changing one."""

import re
from pathlib import Path

from featurekit.commands.describe import describe, markdown, table
from featurekit.installed import registry
from featurekit.installed.discovery import Catalogue

ROOT = Path(__file__).parent.parent
NOTE = "<!-- Written by docs/generate.py; edit the plugin instead. -->\n"


def pages() -> dict[Path, str]:
    catalogue = Catalogue()
    names = sorted(entry.name for entry in catalogue.entries if entry.distribution == "featurekit")
    described = [describe(name, catalogue) for name in [*names, *registry.recipes()]]

    def listing(kind: str, folder: str) -> str:
        rows = [
            (
                f"[`{one['name']}`]({folder}{one['name']}.md)",
                one["description"].partition("\n")[0]
                + (f" Extra: `{one['extra']}`." if one.get("extra") else ""),
            )
            for one in described
            if one["kind"] == kind
        ]
        return table((kind.capitalize(), "What it gives"), rows)

    index = (
        "# Plugins and recipes\n\n`featurekit describe NAME` prints the same pages. "
        "Features go in `--plugins`. "
        "Steps are what features are computed from: change them with `--set` and `--use`.\n\n"
    ) + "\n\n".join(listing(kind, "") for kind in ("feature", "step", "recipe"))
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    features = listing("feature", "docs/plugins/")
    return {
        ROOT / "README.md": re.sub(
            r"\| Feature \| What it gives \|\n(\|.*\n)*", lambda _: features + "\n", readme
        ),
        ROOT / "docs/plugins/README.md": NOTE + index + "\n",
        **{ROOT / f"docs/plugins/{one['name']}.md": NOTE + markdown(one) for one in described},
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
