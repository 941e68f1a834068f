"""Where the game keeps its state, and what counts as progress, a clear and a death."""
