"""What the agent knows beyond the present frame."""
