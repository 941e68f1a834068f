"""Players, the one episode loop, scores and traces."""
