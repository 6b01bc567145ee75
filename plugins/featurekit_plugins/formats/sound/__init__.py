"""Sound files, and the `sound` step that decodes them."""
