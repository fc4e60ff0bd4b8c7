"""The rehearsal: generated archives of the official layout, tiny for tests and full-size for benchmarks."""
