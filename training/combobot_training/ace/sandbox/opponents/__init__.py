"""The players that do not learn."""
