"""Where a step is running. Never part of a cache key, so it must not change the values."""

from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal

Device = Literal["auto", "cpu", "cuda", "mps"]


@dataclass(frozen=True)
class Resources:
    device: Device = "cpu"
    """As the user asked: "auto" means a GPU if there is one."""
    threads: int = 1
    """How many cores this step may use."""
    dedicated: bool = False
    """Whether the process exists for this run alone, so that a step may change process-wide state."""


CURRENT = ContextVar("featurekit_resources", default=Resources())  # noqa: B039 (frozen)


def resources() -> Resources:
    """The device and cores granted to the running step."""
    return CURRENT.get()
