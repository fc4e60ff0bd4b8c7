"""The study: its settings, its plan of jobs and their steps."""
