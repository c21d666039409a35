"""The learnt player: what its network reads, what it can choose, and the policy that runs it."""
