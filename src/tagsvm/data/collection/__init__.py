"""A collection folder: its images, concepts and features."""
