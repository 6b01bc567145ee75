"""Finding installed plugins without importing them."""

import pkgutil
from dataclasses import dataclass
from importlib import metadata
from typing import TYPE_CHECKING, Any

from featurekit.contract.problem import FeaturekitError, unknown

if TYPE_CHECKING:
    from featurekit.contract.step import Step

STEPS_GROUP = "featurekit.plugins"
HOOKS_GROUP = "featurekit.hooks"


@dataclass(frozen=True)
class Entry:
    name: str
    target: str
    """`module:attribute`."""
    distribution: str
    version: str

    @property
    def origin(self) -> str:
        return f"{self.distribution} {self.version}"

    def load(self) -> Any:
        try:
            return pkgutil.resolve_name(self.target)
        except (Exception, SystemExit) as error:
            raise FeaturekitError(
                f"The plugin '{self.name}' from {self.origin} failed to load "
                f"({type(error).__name__}: {error}). Reinstall or mend that package."
            ) from error


def entries(group: str) -> list[Entry]:
    origins: dict[int, tuple[str, str]] = {}
    found = []
    for point in metadata.entry_points(group=group):
        assert point.dist is not None
        if id(point.dist) not in origins:  # Each look-up would parse the metadata file again.
            about = point.dist.metadata
            origins[id(point.dist)] = (about["Name"], about["Version"])
        target = ":".join(filter(None, [point.module, point.attr]))
        found.append(Entry(point.name, target, *origins[id(point.dist)]))
    return sorted(found, key=lambda entry: (entry.name, entry.distribution))


class Catalogue:
    """The installed steps, by name."""

    def __init__(self) -> None:
        self.entries = entries(STEPS_GROUP)
        self.names = {entry.name for entry in self.entries}

    def entry(self, name: str) -> Entry:
        claims = [entry for entry in self.entries if entry.name == name]
        if not claims:
            raise unknown("plugin", name, self.names)
        if len(claims) > 1:
            origins = " and ".join(entry.origin for entry in claims)
            raise FeaturekitError(f"The plugin name '{name}' is claimed by {origins}. Uninstall one of them.")
        return claims[0]

    def entry_of(self, step: type) -> Entry | None:
        target = f"{step.__module__}:{step.__qualname__}"
        return next((entry for entry in self.entries if entry.target == target), None)

    def load(self, name: str) -> "type[Step]":
        return load_step(self.entry(name))


def load_step(entry: Entry) -> "type[Step]":
    from featurekit.contract.step import Step

    loaded = entry.load()
    if not (isinstance(loaded, type) and issubclass(loaded, Step)):
        raise FeaturekitError(
            f"The plugin '{entry.name}' from {entry.origin} failed to load "
            f"({entry.target} is not a subclass of featurekit.Step)."
        )
    return loaded
