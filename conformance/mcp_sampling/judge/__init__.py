"""Pure functions from transcripts to findings."""
