"""The study: its settings, what the rules build on, and one step for each rule."""
