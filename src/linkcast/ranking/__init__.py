"""From a scorer to lists that people can use: the block loop, probabilities and reasons."""
