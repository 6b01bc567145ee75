"""What each command does, callable from Python. `featurekit.cli` parses and prints."""
