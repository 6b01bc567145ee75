"""What each name in a configuration stands for, and which steps feed it."""

from functools import cached_property

from pydantic import ValidationError

from featurekit.contract.problem import FeaturekitError, unknown
from featurekit.contract.step import Feature, Step
from featurekit.installed.discovery import Catalogue
from featurekit.plan.config import Config, StepConfig, explain, plugin_of
from featurekit.plan.graph import SOURCES
from featurekit.plan.interface import interface
from featurekit.plan.refinement import base_of


class Wiring:
    def __init__(self, config: Config, catalogue: Catalogue) -> None:
        self._config, self._catalogue = config, catalogue

    def instantiate(self, name: str, *, needed_by: str | None = None) -> tuple[str, Step]:
        """The name's plugin, and the step with its options."""
        settings, kind = self._config.of(name), self._kind(name, needed_by)
        for option in kind.model_fields.keys() & StepConfig.model_fields.keys():
            raise FeaturekitError(
                f"'{name}' has an option called '{option}', which configs reserve. Rename it."
            )
        for option in settings.options.keys() - kind.model_fields.keys():
            base = self._base(name)
            handed = self._kind(base, name).model_fields if base else {}
            raise unknown(f"option of '{name}' called", option, [*kind.model_fields, *handed])
        try:
            return self._plugin(name), kind(**settings.options)
        except ValidationError as error:
            raise FeaturekitError(
                f"An option is not valid. {explain(error, self._config.changed.get(name, name))}."
            ) from error

    def feeders(self, name: str) -> dict[str, str]:
        """The step or raw input behind each connected parameter."""
        feeders = self._as_configured(name)
        for parameter in feeders.keys() - self._config.of(name).inputs.keys():
            feeder = feeders[parameter]
            if (stand_in := self._stand_ins.get(feeder)) and name not in self._upstream(stand_in, set()):
                feeders[parameter] = stand_in
            elif self._is_replaced(name) and name in self._upstream(feeder, set()):
                # A replacement cannot wait for a step that waits for it, but can have what that one refines.
                feeders[parameter] = self._base(feeder) or feeder
        return feeders

    @cached_property
    def _stand_ins(self) -> dict[str, str]:
        """Whoever replaces a step means all of its work, so also that of the step which it refined."""
        replaced = [name for name in self._config.steps if self._is_replaced(name)]
        kinds = {name: self._catalogue.load(name) for name in replaced}
        bases = {base_of(kind, {}): name for name, kind in kinds.items() if not issubclass(kind, Feature)}
        return {base: name for base, name in bases.items() if base and base not in replaced}

    def _base(self, name: str) -> str | None:
        return base_of(self._kind(name, None), self._config.of(name).inputs)

    def _is_replaced(self, name: str) -> bool:
        return name in self._catalogue.names and self._plugin(name) != name

    def _as_configured(self, name: str) -> dict[str, str]:
        kind, given = self._kind(name, None), self._config.of(name).inputs
        parameters, _ = interface(kind)
        wired = {**kind.default_inputs, **given}
        for parameter in wired.keys() - parameters.keys():
            raise unknown(f"input of '{name}' called", parameter, parameters)
        return {one: wired.get(one, one) for one, required in parameters.items() if required or one in wired}

    def _upstream(self, name: str, found: set[str]) -> set[str]:
        if name not in found and name not in SOURCES:
            found.add(name)
            for feeder in self._as_configured(name).values():
                self._upstream(feeder, found)
        return found

    def _plugin(self, name: str) -> str:
        use = self._config.of(name).use or name
        return use if isinstance(use, str) else plugin_of(use, self._catalogue)

    def _kind(self, name: str, needed_by: str | None) -> type[Step]:
        use = self._config.of(name).use or name
        if not isinstance(use, str):
            return use
        if ":" in use:
            raise FeaturekitError(
                f"'{name}' is the class {use}, which is not an installed plugin. "
                f"Give it from Python, as in use={{'{name}': {use.rpartition(':')[2]}}}."
            )
        if use == name and name not in self._catalogue.names:
            needer = f" (needed by '{needed_by}')" if needed_by else ""
            named = {other for other, step in self._config.steps.items() if step.use}
            raise unknown(f"plugin{needer}", name, self._catalogue.names | named)
        return self._catalogue.load(use)
