"""Fit the weights of `find`'s second pass, leaving one repository out at a time."""
