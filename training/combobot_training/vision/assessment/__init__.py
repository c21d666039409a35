"""`bot assess`: how well a model folder sees, on maps that it never trained on."""
