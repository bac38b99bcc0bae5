"""One module a format. `table` lists the readers, `writers` the ways out."""
