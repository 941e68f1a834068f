"""The networks, and the way from environments to rollouts to gradients."""
