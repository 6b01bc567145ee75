"""Signal processing that several features share."""
