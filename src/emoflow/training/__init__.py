"""Recipes, and a trainer for each kind of model. Needs the `train` extra."""
