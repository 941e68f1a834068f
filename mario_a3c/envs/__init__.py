"""From an environment id to a wrapped Gymnasium environment."""
