"""A fast model of a deathmatch, compiled with numba, in which the ace learns.

It models the world and the networks' errors. From the detections onwards, a learner runs the
runtime's own memory, features and Shoot. `game` has the order of a step, and `matches` draws maps
and rules. `sandbox.Sandbox` plays many games on the processor, and `gpu.GpuSandbox` on a GPU.
"""
