"""What is particular to each kind of pretrained encoder. `registry.py` lists them."""
