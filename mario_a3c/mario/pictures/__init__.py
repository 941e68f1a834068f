"""What a watcher is shown: a stage's map, and the scenes between plays."""
