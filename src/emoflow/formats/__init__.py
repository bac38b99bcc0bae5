"""One module a format. `table` lists the readers."""
