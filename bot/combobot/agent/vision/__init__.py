"""From a frame to a Scene: the networks and the camera. Only this imports onnxruntime."""
