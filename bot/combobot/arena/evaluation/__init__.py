"""Measuring strength: suites, trials and statistics."""
