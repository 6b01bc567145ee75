"""What a step's `compute` takes and returns, read from its signature."""

import inspect
import typing
from typing import Any

from featurekit.contract.problem import FeaturekitError
from featurekit.contract.step import Step
from featurekit.records.base import Record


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
            "as in compute(self, speech)."
        )
    return {parameter.name: parameter.default is parameter.empty for parameter in names[1:]}, hints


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
