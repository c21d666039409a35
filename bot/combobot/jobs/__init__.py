"""Running many games at once."""
