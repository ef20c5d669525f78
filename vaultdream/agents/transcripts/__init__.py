"""Claude Code's transcripts, read for what they tell of one memory folder."""
