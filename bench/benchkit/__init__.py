"""The measures behind `bench/run`. Each drives the tools through their public commands only."""
