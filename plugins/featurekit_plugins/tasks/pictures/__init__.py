"""What can be said about a picture, and finding it in a description."""
