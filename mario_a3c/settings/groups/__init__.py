"""Every setting is declared in one of these files."""
