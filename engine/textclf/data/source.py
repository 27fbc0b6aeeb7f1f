"""Where a data set is and how to read it: enough to read it again from a saved session."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Task = Literal["binary", "multiclass", "multilabel"]
Format = Literal["csv", "json", "jsonl", "parquet", "arrow", "xlsx", "fasttext", "lines"]
Layout = Literal["tables", "class-folders", "class-files", "documents"]


class ReadOptions(BaseModel):
    """Overrides for what the reader would guess. Each field is also a command-line option."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    text: tuple[str, ...] = Field(
        default=(), description="Text column, by name or position from 1. Several are joined."
    )
    label: tuple[str, ...] = Field(
        default=(),
        description="Label column, by name or position from 1, or 'none'. Several mean multi-label.",
    )
    classes: tuple[str, ...] = Field(default=(), description="Keep only these classes.")
    limit: int | None = Field(
        default=None, gt=0, description="Keep a stratified sample of this many rows (of each given split)."
    )
    task: Task | None = Field(default=None, description="One label a row, or any number of them.")
    label_separator: str | None = Field(
        default=None, min_length=1, description="What joins the labels in one cell, such as | or 'space'."
    )
    format: Format | None = Field(
        default=None, description="File format: csv is any delimited text, lines is a text a line."
    )
    layout: Layout | None = Field(default=None, description="What a folder or an archive holds.")
    delimiter: str | None = Field(
        default=None, min_length=1, description="What separates columns: any characters, 'tab' or 'space'."
    )
    quoting: Literal["double", "backslash", "single", "none"] | None = Field(
        default=None, description="How cells are quoted; none reads quotes as ordinary text."
    )
    header: bool | None = Field(default=None, description="Whether the first row names the columns.")
    skip_rows: int | None = Field(default=None, ge=0, description="Lines to skip above the table.")
    bad_rows: Literal["stop", "skip"] | None = Field(
        default=None, description="Stop at a malformed row (the default), or skip and count it."
    )
    encoding: str | None = Field(default=None, description="Text encoding, such as utf-8 or cp1252.")
    sheet: str | None = Field(default=None, description="Workbook sheet, by name or position from 1.")
    subset: str | None = Field(default=None, description="Configuration of a Hub data set.")
    split: str | None = Field(default=None, description="Read only this split of a set that has several.")
    split_column: str | None = Field(
        default=None, description="Column that says train, validation or test for each row, or 'none'."
    )
    group_column: str | None = Field(
        default=None, description="Rows with the same value in this column stay in one split."
    )
    time_column: str | None = Field(
        default=None, description="Column of dates or numbers: the latest rows are held out."
    )


class Source(BaseModel):
    """Files, folders, Hub ids or built-in names, read as one set."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    data: tuple[str, ...]
    validation: tuple[str, ...] = ()
    test: tuple[str, ...] = ()
    options: ReadOptions = ReadOptions()

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.data, *self.validation, *self.test)
