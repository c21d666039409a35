"""Running many games at once, on this machine or on a cluster."""
