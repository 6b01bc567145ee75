"""Transcripts and turn files, and the `typed_transcript` step that reads them."""
