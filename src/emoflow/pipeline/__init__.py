"""Open any input, run a model over it, and write any output.

Python's functions, the command line and the service only parse a call and hand it over to here.
"""
