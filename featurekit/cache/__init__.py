"""Results on disk, and what their keys are made of."""
