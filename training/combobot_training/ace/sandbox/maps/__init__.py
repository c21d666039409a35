"""From a WAD's map, or from nothing, to the sandbox's grids."""
