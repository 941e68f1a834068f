"""What an agent can see of Mario's game. `kinds.py` lists the kinds of observation."""
