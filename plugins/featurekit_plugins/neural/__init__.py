"""Loading and running pretrained networks and vectors."""
