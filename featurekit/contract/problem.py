"""The two kinds of error: one stops the run, the other costs one recording."""

import difflib
from collections.abc import Iterable


class FeaturekitError(Exception):
    """Nothing can be done until the user changes something. Stops the run."""


class Problem(Exception):
    """This recording cannot be measured. Costs the columns that depend on it, and no others.

    The message names the cause and the remedy; featurekit adds the file. It is written to the sidecar,
    so it must not quote the transcript.
    """


def unknown(kind: str, name: str, valid: Iterable[str]) -> FeaturekitError:
    """The error for a misspelt name, with the nearest valid one."""
    choices = sorted(set(valid))
    nearest = difflib.get_close_matches(name.lower(), choices, n=1)
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    listed = ", ".join(choices[:50]) + (", …" if len(choices) > 50 else "")
    return FeaturekitError(f"There is no {kind} '{name}'.{hint} Choose from: {listed or 'nothing'}.")
