"""From paths to recordings with ids and metadata."""

from featurekit.corpus import layouts as layouts
from featurekit.corpus.finding import Inputs as Inputs
from featurekit.corpus.finding import find as find
