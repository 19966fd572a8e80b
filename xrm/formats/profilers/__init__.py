"""The results of data profilers: functional dependencies, keys and inclusions."""
