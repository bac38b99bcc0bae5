"""ECFlow's reasoner: the appraisal prompt, its answers and traces, and the LLMs that write them."""
