"""Send requests to an LLM: the server connection, concurrency, retries and the reply cache."""
