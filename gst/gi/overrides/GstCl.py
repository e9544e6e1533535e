"""Lets KeypointSet take NumPy arrays. PyGObject alone would cut each of their numbers to a byte.

NumPy is imported only for what is not bytes, so programs that pass bytes do not need it.
"""
from typing import Any

from gi.module import get_introspection_module  # type: ignore

KeypointSet = get_introspection_module("GstCl").KeypointSet

__all__: list[str] = []

RECORD_SIZE = 40
FLOAT_COLUMNS = {"angle", "size", "ray", "match", "depth"}

_new, _add_column, _select = KeypointSet.new, KeypointSet.add_column, KeypointSet.select


def _is_bytes(data: Any) -> bool:
    return data is None or isinstance(data, (bytes, bytearray))


def _to_bytes(array: Any) -> bytes:
    return bytes(array.astype(array.dtype.newbyteorder("<")).tobytes())


def _read_records(points: Any) -> bytes:
    import numpy as np

    array = np.asarray(points)
    if array.size == 0:
        return b""
    if array.dtype.names and array.dtype.itemsize == RECORD_SIZE:
        return _to_bytes(array)
    if array.ndim == 1 and array.dtype == np.uint8:
        return _to_bytes(array)
    # OpenCV gives points the shape (count, 1, 2).
    if array.dtype.kind not in "iuf" or array.shape[1:] not in ((2,), (1, 2)):
        raise TypeError(f"Points are rows of x and y, or records of {RECORD_SIZE} bytes. "
                        f"These are {array.dtype} of the shape {array.shape}.")
    records = np.zeros((len(array), RECORD_SIZE // 4), np.float32)
    records[:, :2] = array.reshape(-1, 2)
    return _to_bytes(records)


def _read_column(name: str, items: Any, count: int) -> bytes:
    import numpy as np

    array = np.asarray(items)
    if array.ndim == 1 and array.dtype == np.uint8:
        return _to_bytes(array)
    if array.dtype.hasobject or array.shape[:1] != (count,):
        raise ValueError(f"The column {name} needs a row of numbers for each of the {count} "
                         f"points, but is {array.dtype} of the shape {array.shape}.")
    if name in FLOAT_COLUMNS:
        return _to_bytes(array.astype(np.float32))
    if name == "inlier":
        return _to_bytes(array != 0)
    if name == "descriptor" and array.dtype != np.uint8:
        raise TypeError(f"Descriptors are uint8, not {array.dtype}.")
    return _to_bytes(array)


def _read_rows(rows: Any, count: int) -> list[int]:
    if isinstance(rows, slice):
        return list(range(count)[rows])
    items = rows.tolist() if hasattr(rows, "tolist") else list(rows or ())
    items = [item.item() if hasattr(item, "item") else item for item in items]
    if items and all(isinstance(item, bool) for item in items):
        if len(items) != count:
            raise IndexError(f"The mask has {len(items)} items, but there are {count} points.")
        return [row for row, is_kept in enumerate(items) if is_kept]
    if not all(isinstance(item, int) and item >= -count for item in items):
        raise IndexError(f"Rows are a mask, or whole numbers from {-count} to {count - 1}.")
    return [item + count if item < 0 else item for item in items]


def new(points: Any, width: int, height: int) -> Any:
    """A set of rows of x and y, or of whole records."""
    return _new(points if _is_bytes(points) else _read_records(points), width, height)


def add_column(self: Any, name: str, items: Any) -> Any:
    """Adds a row of numbers for each point. The elements' own columns get their usual type."""
    if not _is_bytes(items):
        items = _read_column(name, items, self.get_count())
    return _add_column(self, name, items)


def select(self: Any, rows: Any) -> Any:
    """A new set of the points that a mask, a slice or a list of row numbers picks."""
    return _select(self, _read_rows(rows, self.get_count()))


KeypointSet.new = staticmethod(new)
KeypointSet.add_column = add_column
KeypointSet.select = select
