"""The plain values that steps hand to each other."""

from featurekit.records import spans as spans
