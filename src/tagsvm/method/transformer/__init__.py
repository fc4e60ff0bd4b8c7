"""The layers of a transformer in 8-bit arithmetic, with the same result on every processor."""
