"""One set of classes for runs whose edits renamed or merged them differently."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from textclf.data.spelling import label_key, natural_order
from textclf.edits.records import Rename
from textclf.phrases import listing


@dataclass(frozen=True)
class CommonClasses:
    names: list[str]
    places: list[list[int]]  # For each run, where each of its labels is in `names`.
    notices: list[str]


def common_classes(labels: Sequence[Sequence[str]], renames: Sequence[Sequence[Rename]]) -> CommonClasses:
    """Classes that any run merged are one for all, or that run would gain by having the easier task."""
    origins = [_origins(*each) for each in zip(labels, renames, strict=True)]
    family_of: dict[str, frozenset[str]] = {}
    for sources in (sources for each in origins for sources in each):
        family = frozenset(sources).union(*(family_of.get(source, ()) for source in sources))
        family_of |= dict.fromkeys(family, family)
    families = [[family_of[min(sources)] for sources in each] for each in origins]

    # For each family, what each run calls it. The run with the most renames has the last word.
    spellings: dict[frozenset[str], dict[int, list[str]]] = {}
    for run in sorted(range(len(labels)), key=lambda run: len(renames[run])):
        for label, family in zip(labels[run], families[run], strict=True):
            spellings.setdefault(family, {}).setdefault(run, []).append(label)
    name_of = {family: " + ".join([*by_run.values()][-1]) for family, by_run in spellings.items()}
    order = sorted(name_of, key=lambda family: natural_order(name_of[family]))
    place_of = {family: place for place, family in enumerate(order)}
    names: dict[str, None] = {}
    for family in order:
        name = name_of[family]
        while name in names:  # A name was freed by a rename, and then given to another class.
            name += "′"
        names[name] = None
    changes = [_change(name, spellings[family].values()) for name, family in zip(names, order, strict=True)]
    changes = [change for change in changes if change]
    more = f"; and {len(changes) - 4:,} more" if len(changes) > 4 else ""
    notices = [f"For every run, {'; '.join(changes[:4])}{more}."] if changes else []
    return CommonClasses(list(names), [[place_of[family] for family in each] for each in families], notices)


def _origins(labels: Sequence[str], renames: Sequence[Rename]) -> list[set[str]]:
    """For each of a run's classes, the names that its rows may have had in the source."""
    held: dict[str, set[str]] = {}
    for rename in renames:
        old, new = label_key(rename.old), label_key(rename.new)
        moved, held[old] = held.get(old, {old}), set()
        held[new] = held.get(new, {new}) | moved
    return [held.get(key, {key}) or {f"\0{key}"} for key in map(label_key, labels)]


def _change(name: str, spellings: Iterable[list[str]]) -> str:
    others = [each for each in spellings if list(map(label_key, each)) != [label_key(name)]]
    if not others:
        return ""
    widest = max(others, key=len)
    return f"{listing(widest)} {'count' if widest[1:] else 'counts'} as {listing([name])}"
