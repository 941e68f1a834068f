"""What is written for people to read: the report, its figure, and an export's card."""
