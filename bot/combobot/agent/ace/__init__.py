"""The default player: what its network reads and chooses, and how a choice becomes controls."""
