"""The sight network, which finds both things and free space."""
