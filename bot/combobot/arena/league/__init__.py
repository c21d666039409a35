"""Tournaments: their file, their draw, their stored results and their reports."""
