"""Engine-labelled frames: which maps, recording and storage."""
