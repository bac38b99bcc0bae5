"""ECFlow's reasoner: its prompts, the parsing of its answers, and the LLMs that run it."""
