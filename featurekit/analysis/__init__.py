"""From a feature matrix to an estimate of how well it predicts a label."""
