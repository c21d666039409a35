"""The recurrent Q-learner behind the supervisor."""
