"""Features of the sound, one in each file."""
