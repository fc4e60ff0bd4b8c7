"""Collections, the official data sets, downloads, pictures and stored files."""
