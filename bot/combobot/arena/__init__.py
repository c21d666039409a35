"""Hosting matches and measuring strength."""
