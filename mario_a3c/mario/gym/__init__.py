"""Mario-v0, for other learners."""
