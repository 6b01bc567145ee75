"""`featurekit models` and `featurekit cache`."""

import json
from typing import Annotated

import typer

from featurekit.cli import options
from featurekit.cli.summary import print_columns, say
from featurekit.support.phrases import count

models = typer.Typer(help="List and fetch models.", no_args_is_help=True, rich_markup_mode=None)
cache = typer.Typer(help="Inspect or empty the results cache.", no_args_is_help=True, rich_markup_mode=None)


@models.command("list")
def list_models(as_json: options.Json = False) -> None:
    """Show the named models, and which models are on disk."""
    from featurekit.commands.fetch import known_models

    found = known_models()
    if as_json:
        print(json.dumps(found, indent=2))
        return
    rows = [
        (one["name"], str(one.get("size_mb", "")), one.get("licence", ""), one["path"] or "not fetched")
        for one in found
    ]
    print_columns([("Model", "MB", "Licence", "On disk"), *rows])


@models.command()
def fetch(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[MODEL]...", help="Models to download.")
    ] = None,
    plugins: options.Plugins = None,
    recipe: options.Recipe = None,
    config: options.ConfigFile = None,
    set_: options.Set = None,
    use: options.Use = None,
    asr: options.Asr = None,
    debug: options.Debug = False,
) -> None:
    """Download and convert what a run needs, so that it then works offline.

    Takes the options of `extract`. Whisper is included wherever the run may transcribe; --asr never
    leaves it out.
    """
    from featurekit.commands.fetch import fetch_models

    fetched = fetch_models(
        names or [],
        plugins,
        recipe=recipe,
        config=config,
        options=options.pairs(set_, "--set"),
        use=options.pairs(use, "--use"),
        asr=asr,
    )
    say(f"Ready: {', '.join(fetched)}." if fetched else "This run needs no download.")


@cache.command()
def info(cache_dir: options.CacheDir = None) -> None:
    """Show where the cache is, and its size."""
    from featurekit.cache.store import Cache

    store = Cache.at(cache_dir)
    entries, size = store.usage()
    print(f"{store.folder}: {count(entries, 'result')}, {size / 1e6:.1f} MB")


@cache.command()
def clear(cache_dir: options.CacheDir = None) -> None:
    """Delete every cached result. Models are kept."""
    from featurekit.cache.store import Cache

    store = Cache.at(cache_dir)
    entries, _ = store.usage()
    store.clear()
    say(f"Deleted {count(entries, 'result')} from {store.folder}.")
