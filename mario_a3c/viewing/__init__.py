"""The window, the panel and videos."""
