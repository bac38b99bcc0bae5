"""The input formats, one module each. `registry` lists them, and `reading` reads any input."""
