"""The agent: a frame goes in and Controls come out. It never touches the engine.

A frame travels through `vision`, `memory`, `policy` and `combos`, in that order.
"""
