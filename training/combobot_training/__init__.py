"""Data collection and training for combobot's networks."""
