"""A folder for each field. Its function poses the problem, and its `TASK` declares the rest."""
