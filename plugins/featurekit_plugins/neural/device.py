"""Where torch runs, and at what precision."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from featurekit import FeaturekitError, resources


def torch_device(asked: str) -> str:
    """The device for the user's `--device`. A GPU that was named and is absent stops the run."""
    import torch

    present: dict[str, Callable[[], bool]] = {
        "cuda": torch.cuda.is_available,
        "mps": torch.backends.mps.is_available,
        "cpu": lambda: True,
    }
    if asked == "auto":
        return next(device for device, is_present in present.items() if is_present())
    if not present[asked]():
        raise FeaturekitError(
            f"--device {asked} was asked for, but torch {torch.__version__} finds no such device here. "
            f"Use --device cpu, or install a build of torch with {asked.upper()} support and its driver."
        )
    return asked


@contextmanager
def full_precision() -> Iterator[None]:
    """True float32 on the granted cores. Afterwards the caller's settings and random state are back.

    TF32, which is the default for convolutions on a GPU, and bfloat16 move values by far more than 1e-4.
    """
    import torch

    backends: Any = torch.backends
    with ExitStack() as restore:
        restore.enter_context(torch.random.fork_rng(devices=[]))
        restore.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(resources().threads)
        for kernel in (
            backends.cuda.matmul,
            backends.cudnn.conv,
            backends.mkldnn.matmul,
            backends.mkldnn.conv,
        ):
            if kernel.fp32_precision not in ("none", "ieee"):
                restore.callback(setattr, kernel, "fp32_precision", kernel.fp32_precision)
                kernel.fp32_precision = "ieee"
        yield
