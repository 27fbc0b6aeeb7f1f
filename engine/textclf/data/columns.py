"""Which columns hold the text, the labels and the splits. Names are weighed first, then content."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from textclf.data import names
from textclf.data.arrays import keep
from textclf.data.formats.table import Batch, Table
from textclf.data.label_columns import guess_label
from textclf.data.profile import Profile
from textclf.data.reading import AmbiguousError, Reading, find_name
from textclf.errors import DataError, SettingsError
from textclf.phrases import listing

_SAMPLE_ROWS = 1500
_SAMPLE_CELLS = 50_000
_NOT_TEXT = names.CLASS | names.IDENTITY


def choose_columns(
    table: Table, batch: Batch, first: Reading | None = None, *, wants_label: bool = True
) -> Reading:
    """The table's reading with its columns assigned. `first` is the reading of the set's first file."""
    options, like = table.job.options, first or table.job.like
    columns = tuple(batch.cells)
    if not columns:
        raise DataError(f"Cannot read {table.name}", "it has no rows", "Export or download it again.")
    profiles = _profiles(batch)
    declined = options.label == ("none",) and "none" not in columns

    def given(wanted: Sequence[str], needed: bool = True) -> tuple[str, ...]:
        try:
            return _find_all(wanted, columns, table.name)
        except DataError:
            if needed:
                raise
            return ()

    def inherited(role: Callable[[Reading], tuple[str, ...]], chosen: tuple[str, ...]) -> tuple[str, ...]:
        if like is None or (chosen and not first):
            return ()
        # Positions mean the same only in a file of the same shape.
        if any(map(names.is_unnamed, role(like))) and len(like.columns) != len(columns):
            return ()
        by_name = {name.casefold(): name for name in reversed(columns)} | {name: name for name in columns}
        found = [by_name.get(name, by_name.get(name.casefold())) for name in role(like)]
        return tuple(name for name in found if name is not None) if all(found) else ()

    label = inherited(lambda r: r.label, options.label) or given(
        options.label, wants_label and not (first or declined)
    )
    if declined:
        label = ()
    text = inherited(lambda r: r.text, options.text)
    if text and names.is_unnamed(text[0]) and not options.text and not _could_be_text(text, profiles):
        text, label = (), given(options.label, False)
    same_shape = bool(text)
    text = text or given(options.text)
    label = tuple(name for name in label if options.label or name not in text)
    if set(text) & set(label):
        cause = f"{listing(sorted(set(text) & set(label)))} is given as both text and label"
        raise SettingsError("Conflicting columns", cause, "Choose different columns for --text and --label.")

    dividers = {} if table.job.for_prediction else _dividers(table, profiles, (*text, *label), first)
    taken = {*text, *label, *dividers.values()}
    if not text:
        text = _guess_text([p for p in profiles if p.name not in taken], table, columns)
        if like and like.format != "memory":
            _check_stand_in(table, text, like)
    if wants_label and not (label or declined):
        others = [profile for profile in profiles if profile.name not in taken | set(text)]
        if like and like.label and (same_shape or options.label):
            others = _possibly_renamed_label(others, like)
        label = guess_label(others, table, columns)
        if not label and like and (present := [name for name in like.label if name in columns]):
            cause = f"{table.name} lacks {listing([name for name in like.label if name not in present])}"
            raise DataError("Label columns are missing", cause, "Add them, or name the others with --label.")
    _note_unused(table, batch, profiles, (*text, *label, *dividers.values()), quiet=same_shape)
    return table.reading.model_copy(update={"columns": columns, "text": text, "label": label, **dividers})


def _profiles(batch: Batch) -> list[Profile]:
    """Of rows from all over the batch, since files are often sorted by class."""
    size = min(_SAMPLE_ROWS, 100 + _SAMPLE_CELLS // len(batch.cells))
    sample = np.zeros(len(batch), bool)
    sample[np.random.default_rng(0).choice(len(batch), min(len(batch), size), replace=False)] = True
    rows = zip(*(keep(column, sample).to_pylist() for column in batch.cells.values()), strict=True)
    filled = [row for row in rows if any(row)]
    return [Profile(name, (row[at] for row in filled)) for at, name in enumerate(batch.cells)]


def _find_all(wanted: Sequence[str], columns: Sequence[str], where: str) -> tuple[str, ...]:
    pieces = [piece for name in wanted for piece in ([name] if name in columns else name.split(","))]
    return tuple(
        dict.fromkeys(find_name(piece.strip() or piece, columns, "column", where) for piece in pieces)
    )


def _check_stand_in(table: Table, text: tuple[str, ...], like: Reading) -> None:
    """Where a file lacks the training data's text column, another never takes its place unannounced."""
    if any(map(names.is_unnamed, (*like.text, *text))):
        return
    cause = f"{table.name} lacks {listing([name for name in like.text if name not in text])}"
    if any(name in like.columns and name not in like.text for name in text):
        raise DataError("The text column is missing", cause, "Add it, or choose another with --text.")
    table.job.note(f"{cause}, which the training data has, so its text is {listing(text)}.")


def _could_be_text(text: tuple[str, ...], profiles: list[Profile]) -> bool:
    return max(profiles, key=lambda profile: profile.words).name in text


def _possibly_renamed_label(others: list[Profile], like: Reading) -> list[Profile]:
    """In a file like the training one but for its labels, no leftover column may pass for them."""
    new = [profile for profile in others if profile.name not in like.columns]
    named = [profile for profile in new if names.is_one_of(profile.name, names.CLASS)]
    return named or [p for p in new if len(others) == 1 and not names.mentions(p.name, names.METADATA)]


def _dividers(
    table: Table, profiles: list[Profile], taken: tuple[str, ...], first: Reading | None
) -> dict[str, str]:
    options, columns = table.job.options, [profile.name for profile in profiles]
    dividers = {}
    for option in ("split_column", "group_column", "time_column"):
        wanted = getattr(options, option)
        if wanted and not (option == "split_column" and wanted == "none"):
            name = getattr(first, option, None) or wanted
            if not first or name in columns:
                dividers[option] = find_name(name, columns, "column", table.name)
    if options.split_column is None:
        for profile in profiles:
            named = names.mentions(profile.name, names.SPLIT_COLUMN)
            splits = {names.split_named(value) for value in profile.counts}
            plain = all(len(names.words(value)) == 1 for value in profile.counts)
            obvious = len(profiles) > 2 and len(splits) > 1 and not names.mentions(profile.name, names.CLASS)
            if (named or obvious) and plain and splits and None not in splits and profile.name not in taken:
                dividers["split_column"] = profile.name
                table.job.note(
                    f"The column {profile.name!r} gives the splits. Undo with --split-column none."
                )
                break
    return dividers


def _guess_text(profiles: list[Profile], table: Table, columns: tuple[str, ...]) -> tuple[str, ...]:
    if not profiles:
        raise DataError(
            "No text column", f"{table.name} has no column left for it", "Choose one with --text."
        )
    chosen = _text_candidates(profiles, table, columns)
    if len(chosen) > 1:
        table.job.note(f"The text joins {listing([p.name for p in chosen])}. Change that with --text.")
    elif len(columns) > 1 and not names.is_one_of(chosen[0].name, names.TEXT):
        table.job.note(f"Took {chosen[0].name!r} for the text. Change that with --text.")
    return tuple(profile.name for profile in chosen)


def _text_candidates(profiles: list[Profile], table: Table, columns: tuple[str, ...]) -> list[Profile]:
    def undecided(among: list[Profile]) -> AmbiguousError:
        title = f"Cannot tell which column of {table.name} is the text"
        return AmbiguousError(title, "text", [profile.name for profile in among], columns)

    wordy = [p for p in profiles if p.values and not (p.is_numeric or p.is_date or p.is_flag)]
    eligible = [p for p in wordy if not _is_named_otherwise(p.name)] or [p for p in wordy if p.is_prose]
    if all(p.is_categorical and not (p.is_prose or _is_body(p)) for p in eligible):  # Such as url and type.
        varied = [p for p in wordy if not p.is_categorical and not names.mentions(p.name, _NOT_TEXT)]
        eligible = varied or eligible
    prose = [profile for profile in eligible if profile.is_prose]
    exact = [p for p in profiles if names.is_one_of(p.name, names.TEXT)]
    if len(profiles) == 1 or (len(exact) == 1 and (exact[0] in wordy or not prose)):
        return exact or profiles
    most_varied = max((len(profile.counts) for profile in prose), default=0)
    prose = [p for p in prose if len(p.counts) >= 0.5 * most_varied or _is_body(p)]
    bodies = [p for p in eligible if _is_body(p) and (p in prose or not prose)]
    if bodies and not any(p.filled >= 0.5 for p in bodies) and any(p.filled >= 0.5 for p in prose):
        raise undecided(prose)
    bodies = [p for p in bodies if p.filled >= 0.5] or bodies
    if len(bodies) > 1 and _is_pair(bodies):
        return bodies
    titles = [p for p in eligible if names.mentions(p.name, names.TITLE) and not p.is_categorical]
    titles += [p for p in prose if names.mentions(p.name, names.TITLE) and p not in titles]
    if len(prose) > 1 and all(names.is_unnamed(profile.name) for profile in prose):
        return prose
    rivals = bodies or [p for p in prose if p not in titles] or titles or _most_text_like(eligible or wordy)
    if not rivals:
        if not any(profile.values for profile in profiles):
            return profiles[:1]
        raise undecided(profiles)
    rivals = sorted(rivals, key=lambda profile: -profile.length * profile.filled)
    if len(rivals) > 1 and rivals[0].length * rivals[0].filled < 3 * rivals[1].length * rivals[1].filled:
        raise undecided([profile for profile in profiles if profile in rivals])
    if not bodies and not prose and not titles and len(wordy) == 1 and _is_named_otherwise(wordy[0].name):
        raise DataError(
            "No text column", f"{table.name} has only {listing(columns)}", "Choose one with --text."
        )
    return [profile for profile in profiles if profile is rivals[0] or profile in titles[:1]]


def _is_named_otherwise(name: str) -> bool:
    words = names.words(name)
    is_a_class_name = names.mentions(name, names.LABEL) or words[:1] in (("class",), ("category",))
    return bool(words) and (is_a_class_name or words[-1] in _NOT_TEXT or words[-1] in names.METADATA)


def _is_body(profile: Profile) -> bool:
    return names.mentions(profile.name, names.BODY) and not names.mentions(profile.name, names.TITLE)


def _is_pair(bodies: list[Profile]) -> bool:
    """Such as sentence1 and sentence2, text_a and text_b, or premise and hypothesis."""
    stems = {re.sub(r"[ _]?\d$|[ _][ab]$", "", profile.name.casefold()) for profile in bodies}
    return len(stems) == 1 or stems == {"premise", "hypothesis"}


def _most_text_like(profiles: list[Profile]) -> list[Profile]:
    """Where texts are a word or two, they are what repeats least and is not a code."""
    profiles = [profile for profile in profiles if not profile.has_digits] or profiles
    most = max((len(profile.counts) for profile in profiles), default=0)
    return [profile for profile in profiles if len(profile.counts) > 0.7 * most]


def _note_unused(
    table: Table, batch: Batch, profiles: list[Profile], used: tuple[str, ...], *, quiet: bool
) -> None:
    unused = [profile for profile in profiles if profile.name not in used]
    if table.reading.header:
        spilled = np.zeros(len(batch), bool)
        for profile in unused:
            if names.is_unnamed(profile.name) and profile.name != names.unnamed(0):
                spilled |= batch.has_content(profile.name)
        if spilled.any():
            table.repairs["with text in unnamed columns, which is not used"] = batch.lines[spilled].tolist()
    prose = [p.name for p in unused if p.is_prose and p.filled > 0.5 and not p.is_categorical]
    if prose and not quiet and not table.job.options.text:
        table.job.note(f"There is more text in {listing(prose)}, which is not used. Add it with --text.")
