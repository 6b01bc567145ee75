"""What a step's `compute` takes and returns, read from its signature."""

import inspect
import typing
from collections.abc import Mapping
from typing import Any, NamedTuple

from featurekit.contract.problem import FeaturekitError, unknown
from featurekit.contract.step import Step
from featurekit.records.base import Record


class Condition(NamedTuple):
    """A step's method that is marked with `needs`."""

    method: str
    parameters: tuple[str, ...]

    def holds(self, step: Step, values: Mapping[str, Any]) -> bool:
        return bool(getattr(step, self.method)(*map(values.get, self.parameters)))


def interface(kind: type[Step]) -> tuple[dict[str, bool], dict[str, Any]]:
    """The inputs of `compute`, each with whether it is required, and its annotations for one recording."""
    compute = getattr(kind, "compute", None)
    if compute is None:
        raise FeaturekitError(f"{kind.__name__} has no compute() method.")
    try:
        hints = typing.get_type_hints(compute, include_extras=True)
    except NameError as error:
        raise FeaturekitError(
            f"The annotations of {kind.__name__}.compute() cannot be read: {error}."
        ) from error
    if kind.batch_size:
        for name, hint in hints.items():
            if isinstance(hint, type) and issubclass(hint, Record):
                raise FeaturekitError(
                    f"{kind.__name__} has a batch_size, so compute() takes and returns lists: "
                    f"annotate '{name}' as list[{hint.__name__}]."
                )
        hints = {name: (typing.get_args(hint) or [Any])[0] for name, hint in hints.items()}
    names = list(inspect.signature(compute).parameters.values())
    if not names or names[0].name != "self" or any(one.kind.name.startswith("VAR") for one in names):
        raise FeaturekitError(
            f"{kind.__name__}.compute() must take self, and then each step that it needs by name, "
            "with no *args or **kwargs."
        )
    return {parameter.name: parameter.default is parameter.empty for parameter in names[1:]}, hints


def conditions(kind: type[Step]) -> dict[str, tuple[Condition, ...]]:
    """For each input that only some recordings need, the methods that tell which."""
    inputs = list(interface(kind)[0])
    members = {name: member for owner in reversed(kind.__mro__) for name, member in vars(owner).items()}
    found: dict[str, tuple[Condition, ...]] = {}
    for name, member in members.items():
        for needed in getattr(member, "needs", ()) if inspect.isfunction(member) else ():
            if needed not in inputs:
                raise unknown(f"input of {kind.__name__}.compute() called", str(needed), inputs)
            condition = Condition(name, tuple(inspect.signature(member).parameters)[1:])
            if not set(condition.parameters) <= set(inputs[: inputs.index(needed)]):
                raise FeaturekitError(
                    f"{kind.__name__}.{name}() decides on '{needed}', so it can take only parameters that "
                    f"come before '{needed}' in compute()."
                )
            found[needed] = (*found.get(needed, ()), condition)
    return found


def fits(given: Any, wanted: tuple[Any, ...]) -> bool:
    """False only where plain classes show that an input gets the wrong type."""
    classes = [typing.get_origin(kind) or kind for kind in wanted]
    if given is Any or not isinstance(given, type):
        return True
    checkable = all(
        isinstance(kind, type)
        and kind not in (Any, typing.Annotated)
        and not getattr(kind, "_is_protocol", False)
        for kind in classes
    )
    return not checkable or issubclass(given, tuple(classes))
