"""Where there is speech, who speaks when, and the chosen speaker's share of the sound and the words."""
