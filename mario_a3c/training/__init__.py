"""Workers, the model that they share, and the supervisor that watches them."""
