"""The settings: their model, their checks, and their variants for sweeps."""
