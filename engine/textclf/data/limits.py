"""Limits, set far above real use so that a wrong or hostile file is refused before it costs much."""

from textclf.errors import DataError

CELL_BYTES = 64 * 2**20
COLUMNS = 20_000
CLASSES = 10_000
LABEL_MATRIX_CELLS = 4 * 10**9
ARCHIVE_FILES = 2_000_000
UNPACKED_BYTES = 20 * 2**30
PACKING_RATIO = 500  # Text packs to between a third and a twentieth of its size.
RATIO_APPLIES_FROM = 128 * 2**20


def check_unpacked(name: str, unpacked: int, packed: int) -> None:
    if unpacked > UNPACKED_BYTES:
        cause = f"{name} unpacks to more than the limit of {UNPACKED_BYTES // 2**30} GB"
    elif unpacked > max(RATIO_APPLIES_FROM, PACKING_RATIO * packed):
        cause = f"{name} unpacks to more than the limit of {PACKING_RATIO} times its size"
    else:
        return
    raise DataError("The archive is too large", cause, "If you trust it, unpack it yourself.")


def check_columns(count: int, name: str) -> None:
    if count > COLUMNS:
        cause = f"{name} has {count:,}, and the limit is {COLUMNS:,}"
        raise DataError("Too many columns", cause, "Check --delimiter and --format.")


def check_cell(size: int, where: str) -> None:
    if size > CELL_BYTES:
        raise DataError(
            "A cell is too large",
            f"{where} has one over the limit of {CELL_BYTES // 2**20} MB",
            "Look there for a quote that is never closed, or shorten the text.",
        )
