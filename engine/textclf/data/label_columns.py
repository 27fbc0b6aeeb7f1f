"""Guessing which of the columns beside the text hold its labels."""

import re

from textclf.data import names
from textclf.data.formats.table import Table
from textclf.data.profile import TRUE, Profile
from textclf.data.reading import AmbiguousError
from textclf.phrases import listing


def guess_label(profiles: list[Profile], table: Table, columns: tuple[str, ...]) -> tuple[str, ...]:
    """No column if none could be a label; several if they are one set of 0/1 or numbered columns."""
    profiles = [profile for profile in profiles if not _is_about(profile, names.BOOKKEEPING)]
    possible = [profile for profile in profiles if _is_possible(profile, is_alone=len(profiles) == 1)]
    plausible = [p for p in possible if p.filled > 0.2 and not _is_about(p, names.METADATA)]
    flags = _flags(profiles)
    rivals = _best_named(profiles, plausible, flags)
    if _are_numbered_slots(rivals):
        choices = [rivals]
    elif len(rivals) == 1 and len(flags) > 2 and rivals[0] in flags and not _is_target(rivals[0]):
        choices = [[profile] for profile in flags]  # 'sentiment' may be the label, or one of many.
    elif rivals:
        choices = [[profile] for profile in _without_duplicates(rivals)]
    else:
        single = _without_duplicates(
            [p for p in (plausible if plausible or flags else possible) if p not in flags]
        )
        single = [p for p in single if names.is_one_of(p.name, names.RATING)] or single
        choices = [[profile] for profile in single] + ([flags] if flags else [])
    if len(choices) > 1:
        candidates = [profile.name for choice in choices for profile in choice]
        raise AmbiguousError(
            f"Cannot tell which column of {table.name} is the label", "label", candidates, columns
        )
    chosen = tuple(profile.name for choice in choices for profile in choice)
    others = [profile.name for profile in plausible if profile.name not in chosen]
    if chosen and (others or len(chosen) > 1 or not names.is_one_of(chosen[0], names.LABEL)):
        passed_over = f", not {listing(others, 'or', 5)}" if others else ""
        table.job.note(f"Took {listing(chosen)} for the label{passed_over}. Change that with --label.")
    return chosen


def _is_about(profile: Profile, vocabulary: frozenset[str]) -> bool:
    """Whether its name says so, as user_name and tweet_id do, and user_intent and class_id do not."""
    words = names.words(profile.name)
    if not words or (names.mentions(profile.name, names.CLASS) and words[-1] in names.IDENTITY):
        return False
    prefixes = names.BOOKKEEPING if words[-1] in names.CLASS else vocabulary
    return words[-1] in vocabulary or words[0] in prefixes - (names.IDENTITY - {"unnamed"})


def _is_target(profile: Profile) -> bool:
    return names.is_one_of(profile.name, names.LABEL | {"target", "class", "y"})


def _is_possible(profile: Profile, *, is_alone: bool) -> bool:
    if not profile.values or profile.is_date:
        return False
    if is_alone and not _is_about(profile, names.METADATA):  # It need only not be an id, or more text.
        counting = profile.is_numeric and profile.values[1:4] in (["1", "2", "3"], ["2", "3", "4"])
        all_differ = len(profile.counts) == len(profile.values)
        is_id = all_differ and (
            counting or len(profile.values) > 30 or (profile.has_digits and profile.length > 3)
        )
        return not is_id and (profile.is_categorical or profile.is_list or not profile.is_prose)
    return (profile.is_categorical or (profile.is_list and profile.words > 0)) and len(profile.counts) > 1


def _flags(profiles: list[Profile]) -> list[Profile]:
    """Two or more yes-or-no columns. An empty one counts only where a blank is how the others say no."""
    flags = [p for p in profiles if p.is_flag and (p.values or not names.is_unnamed(p.name))]
    only_ticks = all(p.counts.keys() <= TRUE for p in flags)
    flags = [p for p in flags if p.values or only_ticks]
    return flags if len(flags) > 1 and any(not TRUE.isdisjoint(p.counts) for p in flags) else []


def _best_named(profiles: list[Profile], plausible: list[Profile], flags: list[Profile]) -> list[Profile]:
    """The columns with the most label-like kind of name that any has."""
    named = [p for p in profiles if p.values and not _is_about(p, names.METADATA)]
    exact = [p for p in named if names.is_one_of(p.name, names.LABEL)]
    if exact and not (len(exact) > 1 and all(p in flags for p in exact)):
        # 'label_text' beside 'label' gives the same classes their names.
        twins = [p for p in named if p not in exact and names.mentions(p.name, names.CLASS)]
        return exact + [p for p in twins if exact[0].is_numeric and _same_classes(p, exact[0])]
    usable = [p for p in named if p in plausible or p.is_categorical or len(p.values) < 30]
    for matching in (names.is_one_of, names.mentions):
        found = [p for p in usable if matching(p.name, names.CLASS)]
        if matching is names.mentions or len(found) > 1:
            found = [p for p in found if p not in flags]
        fullest = max((p.filled for p in found), default=0)
        if found := [p for p in found if p.filled > 0.5 * fullest or _are_numbered_slots(found)]:
            twins = [p for p in usable if p not in found and names.mentions(p.name, names.CLASS)]
            return found + [p for p in twins if _same_classes(p, found[0])]
    empty = [p for p in profiles if not p.values and names.is_one_of(p.name, names.LABEL)]
    return empty[:1]


def _same_classes(one: Profile, other: Profile) -> bool:
    pairs = set(zip(one.cells, other.cells, strict=True))
    repeats = len(pairs) < len(one.cells)
    return repeats and len(pairs) == len(set(one.cells)) == len(set(other.cells)) > 1


def _without_duplicates(profiles: list[Profile]) -> list[Profile]:
    """Of columns that divide the rows alike, the one that uses words."""
    kept: list[Profile] = []
    for profile in sorted(profiles, key=lambda profile: profile.is_numeric):
        if len(profiles) > 20 or not any(_same_classes(profile, other) for other in kept):
            kept.append(profile)
    return [profile for profile in profiles if profile in kept]


def _are_numbered_slots(profiles: list[Profile]) -> bool:
    """Such as tag1, tag2 and tag3, filled from the left with names from one list."""
    stems = {re.sub(r"[ _]?\d+$", "", profile.name) for profile in profiles}
    if len(profiles) < 2 or len(stems) > 1:
        return False
    first, second = profiles[:2]
    repeated = any(a and a == b for a, b in zip(first.cells, second.cells, strict=True))
    return not repeated and not first.counts.keys().isdisjoint(second.counts)
