"""What a learner and its critic get to know of the world."""
