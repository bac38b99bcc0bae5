"""Types, the record, the flow graph, rewards and metrics. Standard library only."""
