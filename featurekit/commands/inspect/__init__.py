"""`featurekit inspect`: one recording as a picture."""
