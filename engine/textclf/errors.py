"""The errors that users are meant to read."""


class TextclfError(Exception):
    """A failure with a title, its cause and what to do next."""

    def __init__(self, title: str, cause: str = "", advice: str = "") -> None:
        super().__init__(title, cause, advice)
        self.title = title
        self.cause = cause
        self.advice = advice

    def __str__(self) -> str:
        summary = f"{self.title}: {self.cause}" if self.cause else self.title
        return f"{summary.rstrip('.')}. {self.advice}".rstrip()

    @staticmethod
    def wrap(error: BaseException) -> "TextclfError":
        """Give any exception the same three parts, so that every interface can show it."""
        if isinstance(error, TextclfError):
            return error
        if isinstance(error, OSError) and error.strerror:
            return TextclfError(error.strerror, str(error.filename or ""))
        if isinstance(error, MemoryError):
            return TextclfError("Out of memory", advice="Use fewer rows or a smaller model.")
        unexpected = TextclfError("Unexpected error", f"{type(error).__name__}: {error}")
        unexpected.__cause__ = error
        return unexpected


class DataError(TextclfError):
    """The data cannot be read, or cannot be learned from."""


class SettingsError(TextclfError):
    """A setting or option is unknown or out of range."""


class SessionError(TextclfError):
    """A session is missing, damaged, in use or not ready."""


class TrainingError(TextclfError):
    """A run cannot start or go on."""


class OutputExistsError(TextclfError):
    """Something is there that `force` would replace."""

    @staticmethod
    def at(path: object) -> "OutputExistsError":
        return OutputExistsError(
            "The output exists", str(path), "Choose another, or replace it with --force."
        )


class DownloadError(TextclfError):
    """An encoder or word vectors cannot be fetched."""
