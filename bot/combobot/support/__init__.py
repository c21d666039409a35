"""Plumbing that every layer uses: errors, files, settings and the terminal."""
