"""Model-written questions about the prose of six public repositories, and the command that scores them."""
