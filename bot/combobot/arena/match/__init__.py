"""One real-time match on this machine: its host, its entrants and a referee."""
