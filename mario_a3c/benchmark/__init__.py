"""One benchmark for curiosity: fixed tasks, the same search for every bonus, and one score."""
