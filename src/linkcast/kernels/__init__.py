"""Numba kernels (arrays in, arrays out) and the one thread pool that runs them."""
