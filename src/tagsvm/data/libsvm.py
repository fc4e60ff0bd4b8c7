"""LIBSVM's text formats, in which VIREO-374 ships its detectors and their features."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from tagsvm.errors import InputError
from tagsvm.method.svm.kernels import Kernel
from tagsvm.method.svm.training import Model

BLOCK_ROWS = 1024
MAX_DIMENSIONS = 100_000  # rows are held dense

Lines = Iterator[tuple[int, str]]
Row = tuple[np.ndarray, np.ndarray]  # columns from 0, and their values


def read_model(path: Path, dimensions: int | None = None) -> tuple[Kernel, np.ndarray, Model]:
    """A two-class C-SVC's kernel, support vectors (n, dimensions) and model, in which label 1 scores high.

    The file omits zeros, so give `dimensions`, the feature's length; by default it is the highest index.
    """
    lines = _lines(path)
    header = _read_header(path, lines)
    kernel = _kernel(path, header)
    labels = _header_numbers(path, header, "label", 2)
    if labels.count(1) != 1:
        raise InputError(f"{path}: the labels are {header['label']}. Train with label 1 for the concept.")
    (rho,), (total,) = _header_numbers(path, header, "rho"), _header_numbers(path, header, "total_sv")

    parsed = [_sparse_line(line, dimensions, f"{path}, line {number}") for number, line in lines if line]
    if len(parsed) != total or not parsed:
        raise InputError(
            f"{path} holds {len(parsed)} support vectors but declares {total:.0f}. Copy it again."
        )
    if not Path(path).read_bytes()[-1:].isspace():
        raise InputError(f"{path} is cut short: its last line has no end. Copy it again.")
    rows = [row for _, row in parsed]
    vectors = _dense(rows, dimensions or max(map(_width, rows)))

    # LIBSVM's decision value is positive for the label that it lists first.
    sign = 1 if labels[0] == 1 else -1
    coef, bias = sign * np.array([first for first, _ in parsed]), -sign * rho
    if kernel.kind == "linear":
        return kernel, vectors, Model(np.empty(0, np.intp), np.empty(0), bias, coef @ vectors, False, True)
    return kernel, vectors, Model(np.arange(len(coef)), coef, bias, None, False, True)


def read_feature_lines(path: Path, dimensions: int | None = None) -> Iterator[np.ndarray]:
    """Blocks (rows, dimensions) of a file with one image a line: plain numbers, or `label index:value ...`.

    By default `dimensions` is the first line's length or, at the cost of a second pass, the highest index.
    """
    # A sparse line with nothing but zeros is its label alone.
    sample = next((line for _, line in _image_lines(path) if len(line.split()) > 1), "0")
    if ":" not in sample:
        width = dimensions or len(sample.split())
        for block in _blocks(path):
            yield np.array([_plain_line(line, width, f"{path}, line {n}") for n, line in block], np.float32)
        return

    def sparse_blocks() -> Iterator[list[Row]]:
        for block in _blocks(path):
            yield [_sparse_line(line, dimensions, f"{path}, line {number}")[1] for number, line in block]

    width = dimensions or max(_width(row) for rows in sparse_blocks() for row in rows)
    for rows in sparse_blocks():
        yield _dense(rows, width)


def _lines(path: Path) -> Lines:
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            yield from enumerate(map(str.strip, file), 1)
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path} is not a text file in LIBSVM's format. Unpack it, if it is packed."
        ) from error
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from error


def _image_lines(path: Path) -> Lines:
    """Only a line's place says which image it is, so empty lines may stand at the end alone."""
    last = 0
    for number, line in _lines(path):
        if line and number > last + 1:
            raise InputError(f"{path}, line {last + 1} is empty. Give each image one line, in order.")
        if line:
            yield (last := number), line
    if not last:
        raise InputError(f"{path} is empty. Give each image one line of numbers.")


def _blocks(path: Path) -> Iterator[list[tuple[int, str]]]:
    lines = _image_lines(path)
    return iter(lambda: list(islice(lines, BLOCK_ROWS)), [])


def _read_header(path: Path, lines: Lines) -> dict[str, str]:
    header: dict[str, str] = {}
    for _, line in islice(lines, 50):
        if line == "SV":
            return header
        name, *values = line.split() or [""]
        header[name] = " ".join(values)
    raise InputError(f"{path} is not a LIBSVM model: it has no line 'SV'. Give a file that svm-train wrote.")


def _header_numbers(path: Path, header: dict[str, str], name: str, count: int = 1) -> list[float]:
    numbers = _numbers(header.get(name, ""))
    if numbers is None or len(numbers) != count:
        raise InputError(f"{path}: the line '{name}' is missing or damaged. Copy the model again.")
    return numbers.tolist()


def _kernel(path: Path, header: dict[str, str]) -> Kernel:
    readable = {"svm_type": ["c_svc"], "nr_class": ["2"], "kernel_type": ["rbf", "linear"]}
    for name, choices in readable.items():
        if (found := header.get(name, "missing")) not in choices:
            raise InputError(
                f"{path}: {name} is {found}. Give a model whose {name} is {' or '.join(choices)}."
            )
    if header["kernel_type"] == "linear":
        return Kernel("linear")
    (gamma,) = _header_numbers(path, header, "gamma")
    if gamma < 0:
        raise InputError(f"{path}: gamma is negative. Copy the model again.")
    return Kernel("rbf", gamma)


def _numbers(text: str) -> np.ndarray | None:
    """The numbers between white space, if there is nothing else and float32 can hold them."""
    try:
        numbers = np.array(text.split(), float)
    except ValueError:
        return None
    return numbers if (np.abs(numbers) <= np.finfo(np.float32).max).all() else None


def _plain_line(line: str, width: int, place: str) -> np.ndarray:
    numbers = _numbers(line)
    if numbers is None or len(numbers) != width:
        fault = "something that is not a finite number" if numbers is None else f"{len(numbers)} numbers"
        raise InputError(f"{place} holds {fault}. Give each image a line of {width} numbers.")
    return numbers


def _sparse_line(line: str, dimensions: int | None, place: str) -> tuple[float, Row]:
    """The first number, a label or a coefficient, and the pairs after it."""
    numbers = _numbers(line.replace(":", " "))
    if numbers is None or len(numbers) != 1 + 2 * line.count(":"):
        raise InputError(
            f"{place} is not a number and then index:value pairs. Mend it, or copy the file again."
        )
    indices, limit = numbers[1::2], dimensions or MAX_DIMENSIONS
    if (indices % 1).any() or (np.diff(indices, prepend=0) <= 0).any():
        raise InputError(f"{place}: the indices must be whole numbers that rise from 1. Renumber them.")
    if len(indices) and indices[-1] > limit:
        raise InputError(
            f"{place} has index {indices[-1]:.0f}, but a feature has at most {limit:,} values here. "
            "Use the feature that the model was trained on."
        )
    return float(numbers[0]), (indices.astype(np.intp) - 1, numbers[2::2])


def _width(row: Row) -> int:
    return int(row[0].max(initial=0)) + 1


def _dense(rows: list[Row], width: int) -> np.ndarray:
    dense = np.zeros((len(rows), width), np.float32)
    for target, (columns, values) in zip(dense, rows, strict=True):
        target[columns] = values
    return dense
