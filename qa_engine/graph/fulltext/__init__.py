"""The word index, which every write keeps up to date and `search` reads."""
