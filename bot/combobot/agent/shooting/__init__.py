"""Shoot, which runs on every tic beside any Combo-Action: target choice, aim and the trigger."""
