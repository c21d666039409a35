"""The agent and its environments, for other people's programs."""
