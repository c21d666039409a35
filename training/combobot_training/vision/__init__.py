"""The networks that read frames, their data and their assessment."""
