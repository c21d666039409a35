"""The Combo-Actions. They see a `Scene` and return `Controls`."""
