"""Turn speech recordings and transcripts into one feature matrix.

The names in `__init__.pyi`, with `featurekit.sklearn`, `featurekit.testing` and `featurekit.evaluation`, are
the public API. Each is imported on first use, so that the command line starts at once.
"""

import time

import lazy_loader

STARTED_NS = time.time_ns()
"""A source file that changed after this moment may differ from the code that is running."""
__version__ = "0.1.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
