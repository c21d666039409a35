"""Running each engine under a child process that can be lost, and cleaning up after it."""
