"""Concept detectors from noisily tagged photos."""
