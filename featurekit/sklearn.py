"""featurekit in a scikit-learn pipeline."""

from featurekit.commands.transformer import FeatureExtractor

__all__ = ["FeatureExtractor"]
