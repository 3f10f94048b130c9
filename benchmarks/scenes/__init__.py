"""Staged scenes that benchmarks and tests share."""
