"""Features that score one clinical task."""
