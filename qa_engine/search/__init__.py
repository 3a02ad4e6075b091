"""One tokeniser, one index and one ranking, for passages, memories and lessons."""
