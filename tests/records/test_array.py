import numpy as np
import pytest
from pydantic import TypeAdapter

from featurekit import Array

STORED = TypeAdapter(Array)


@pytest.mark.parametrize(
    "array",
    [
        np.zeros((0, 2)),
        np.array(1.5, dtype=">f4"),
        np.arange(12).reshape(3, 4).T[::2],
        np.array([np.nan, np.inf]),
        np.array(["zoë", ""]),
        np.array([(1, (2.0, 3.0))], dtype=[("count", "i2"), ("span", "f8", (2,))]),
    ],
)
def test_an_array_comes_back_from_the_cache_as_it_was(array):
    back = STORED.validate_json(STORED.dump_json(array))
    assert (back.dtype, back.shape, back.tobytes()) == (array.dtype, array.shape, array.tobytes())


def test_objects_are_not_stored_as_their_addresses():
    with pytest.raises(ValueError, match="objects"):
        STORED.dump_json(np.array([{}]))
