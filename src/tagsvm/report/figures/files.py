"""A figure as PDF and PNG."""

import io
import zlib

from matplotlib.figure import Figure

from tagsvm.report.outputs import Files, drawing_files

_OPTIONS: dict[str, dict] = {
    "pdf": {"metadata": {"CreationDate": None}},  # so that the same figure is the same file
    "png": {"pil_kwargs": {"compress_type": zlib.Z_RLE}},  # as small as the default, in half the time
}


def saved(name: str, figure: Figure) -> Files:
    """To be called under `canvas.style`."""
    files = {}
    for path in drawing_files(name):
        suffix = path.rpartition(".")[2]
        figure.savefig(content := io.BytesIO(), format=suffix, **_OPTIONS[suffix])
        files[path] = content.getvalue()
    return files
