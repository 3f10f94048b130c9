"""Every measurement in the manual. `python -m benchmarks` lists them."""
