"""The figures, as PDF and PNG."""
