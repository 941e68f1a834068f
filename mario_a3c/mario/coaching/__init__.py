"""Help that a training run may have, and a score never has."""
