"""Recurrent PPO, by which the ace learns in the sandbox."""
