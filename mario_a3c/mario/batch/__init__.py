"""Many games of Mario, stepped by one compiled call."""
