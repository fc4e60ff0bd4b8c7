"""A figure as PDF and PNG."""

import io

from matplotlib.figure import Figure

from tagsvm.report.outputs import Files, drawing_files

# With no date in it, the same figure is the same file.
_OPTIONS: dict[str, dict] = {"pdf": {"metadata": {"CreationDate": None}}, "png": {}}


def saved(name: str, figure: Figure) -> Files:
    """To be called under `canvas.style`."""
    files = {}
    for path in drawing_files(name):
        suffix = path.rpartition(".")[2]
        figure.savefig(content := io.BytesIO(), format=suffix, **_OPTIONS[suffix])
        files[path] = content.getvalue()
    return files
