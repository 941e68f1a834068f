"""The groups of settings, the presets, and the one function that resolves them."""
