"""What an answer must know of quotes before it loads the search."""

MOST_QUOTES = 3
PAGES = ("Decision", "Document")  # the labels whose nodes are whole texts
