"""The ace's learner, and the sandbox that it learns in."""
