"""Where a data set is and how to read it: enough to read it again from a saved session."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Task = Literal["binary", "multiclass", "multilabel"]


class ReadOptions(BaseModel):
    """Overrides for what the reader would guess. Each field is also a command-line option."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    text: tuple[str, ...] = Field((), description="Text column, by name or position from 1. Several are joined.")
    label: tuple[str, ...] = Field((), description="Label column, by name or position from 1.")
    classes: tuple[str, ...] = Field((), description="Keep only these classes.")
    limit: int | None = Field(None, gt=0, description="Keep a stratified sample of this many rows.")


class Source(BaseModel):
    """Files, folders, Hub ids or built-in names, read as one set."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    data: tuple[str, ...]
    validation: tuple[str, ...] = ()
    test: tuple[str, ...] = ()
    options: ReadOptions = ReadOptions()
