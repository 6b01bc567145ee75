"""The feature matrix and its sidecar."""
