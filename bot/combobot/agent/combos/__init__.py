"""The Combo-Actions: short scripted moves that see only a Scene."""
