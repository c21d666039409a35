"""The benchmark, the health check and the competition's zip."""
