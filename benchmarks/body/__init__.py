"""The body models: accuracy, a live camera, morphing and interactions."""
