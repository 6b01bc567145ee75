"""Manifests, and the layouts in which public corpora are shipped."""
