"""The files that a matrix is written to."""
