"""A fast model of a deathmatch, compiled with numba, in which the ace learns.

`state` lays out a game. `sandbox.Sandbox` holds many, and `game.step` plays one of them.
"""
