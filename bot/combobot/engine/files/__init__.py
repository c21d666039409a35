"""The engine's WADs and configuration files, read without starting an engine."""
