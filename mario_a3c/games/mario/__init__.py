"""Super Mario Bros. and Lost Levels."""
