"""What an agent can see of Mario's game, besides the whole screen."""
