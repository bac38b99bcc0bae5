"""One thin module a command. Each has `configure(parser)` and `run(arguments)`."""
