"""The Combo-Action paper's two networks: a detector and a depth network."""
