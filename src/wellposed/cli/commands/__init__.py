"""One file for each task's command, which reads one input into a `Job`."""
