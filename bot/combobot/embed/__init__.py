"""The agent, for other people's programs."""
