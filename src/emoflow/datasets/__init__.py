"""The benchmarks: pinned sources, downloads, and splits ready to train on or score."""
