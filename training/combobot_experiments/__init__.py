"""Both papers' experiments, repeated with our learner."""
