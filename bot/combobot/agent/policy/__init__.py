"""From a Scene to Controls: profiles, the scheduler and the supervisors."""
