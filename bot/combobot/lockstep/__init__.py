"""Games that wait for their players, for evaluation and training."""
