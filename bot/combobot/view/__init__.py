"""Showing and keeping what the agent saw and did: overlay, video, window, recordings."""
