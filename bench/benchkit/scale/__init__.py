"""Speed on a large Java tree, as ratios within one run."""
