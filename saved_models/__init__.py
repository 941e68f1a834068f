"""The shipped agents: an agent file and a card for each."""
