"""One player in one networked match."""
