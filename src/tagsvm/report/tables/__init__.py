"""The tables: what each holds, and its CSV, Markdown, LaTeX and text forms."""
