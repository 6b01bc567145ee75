"""What `featurekit transcribe` needs: transcripts as text, and the folder that they go to."""
