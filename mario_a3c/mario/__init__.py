"""Super Mario Bros. and Lost Levels."""

from pathlib import Path

SOURCES = Path(__file__).parent  # compiled code is cached until a file in here changes
