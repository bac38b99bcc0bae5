"""The formats that labelled benchmarks are published in."""
