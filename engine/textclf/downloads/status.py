"""Why the Hub's client failed."""


def http_status(error: BaseException | None) -> int | None:
    """The client reports a refusal as a connection error, with the response further down the chain."""
    while error is not None:
        if status := getattr(getattr(error, "response", None), "status_code", None):
            return int(status)
        error = error.__cause__ or error.__context__
    return None
