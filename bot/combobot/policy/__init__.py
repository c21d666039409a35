"""From an observation to controls: scheduler, supervisor and profiles."""
