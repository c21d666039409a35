"""What we know beyond the frame. `life.py` has the order in which its parts take in a tic.

All but `memory.py` and `pictures.py` is compilable, and the training sandbox runs it too.
Places are in the odometer's frame unless they are said to be relative to the view.
"""
