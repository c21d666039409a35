"""The network that takes a close look at doubtful boxes."""
