"""The one recurrent Q-learner, and the two kinds of game that it learns from."""
