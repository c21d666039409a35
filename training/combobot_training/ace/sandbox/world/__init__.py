"""The engine's rules: movement, weapons, damage and pickups."""
