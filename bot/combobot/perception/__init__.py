"""From a frame to a `Scene`."""
