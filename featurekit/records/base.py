"""What all records share."""

import base64
from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator


def _to_json(array: NDArray[Any]) -> list[Any]:
    """Not as .npy, whose header takes longer to parse than a small array's data."""
    array = np.asarray(array)
    if array.dtype.hasobject:
        raise ValueError("an array of objects cannot be stored")
    return [dtype_to_descr(array.dtype), array.shape, base64.b64encode(array.tobytes()).decode()]


def _from_json(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    kind, shape, data = value
    return np.frombuffer(base64.b64decode(data), descr_to_dtype(kind)).reshape(shape)


Array = Annotated[NDArray[Any], PlainValidator(_from_json), PlainSerializer(_to_json)]
"""A NumPy array that the cache can store without pickle."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Record:
    """A step's value, with what the sidecar should say about it."""

    notices: tuple[str, ...] = ()
    """Things the user should know that are not failures. No paths, and no transcript text."""
    facts: dict[str, str | int | float] = field(default_factory=dict)
    """Provenance, such as the file's sample rate."""
