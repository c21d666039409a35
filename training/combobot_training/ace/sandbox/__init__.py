"""A fast model of a deathmatch, compiled with numba, in which the ace learns.

`state` lays out a game. `game` plays it, and `matches` draws its map and rules. `sandbox.Sandbox`
plays many on the processor, and `gpu.GpuSandbox` on a CUDA device.
"""
