"""The network that tells spawn protection from its sparks."""
