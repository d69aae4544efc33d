"""Trains the default rule. `python -m training` writes the weights that ship."""
