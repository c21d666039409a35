"""Shoot, which runs on every tic for every player: the aim, the trigger and care with rockets."""
