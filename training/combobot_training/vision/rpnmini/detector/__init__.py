"""RPNmini, the enemy detector."""
