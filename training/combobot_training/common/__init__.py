"""What all the trainers share: runs, checkpoints, settings, optimisers and layers."""
