"""Each family of games, behind `Game`."""
