"""Features from pretrained vectors and networks, one in each file."""
