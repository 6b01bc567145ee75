"""Features of the words, one in each file."""
