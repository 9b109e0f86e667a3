"""Groups of systems that cannot be told apart, as in a compact letter display."""

from collections.abc import Collection, Sequence
from itertools import combinations_with_replacement


def tied_groups(ranked: Sequence[str], apart: Collection[frozenset[str]]) -> list[list[str]]:
    """Two systems share a group exactly when they were not told apart.

    Args:
        ranked: The systems, the best first.
        apart: The pairs that differ.

    Returns:
        The groups, each in the order of `ranked`. A system can be in several.
    """
    groups: list[set[str]] = []
    for pair in map(frozenset, combinations_with_replacement(ranked, 2)):
        if pair not in apart and not any(pair <= group for group in groups):
            groups.append(group := set(pair))
            for other in ranked:
                if not any(frozenset((other, member)) in apart for member in group):
                    group.add(other)
    return sorted(
        ([system for system in ranked if system in group] for group in groups),
        key=lambda group: [ranked.index(system) for system in group],
    )
