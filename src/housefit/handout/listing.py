"""Tells the instructor what a release ships, and what it left out."""

from collections import Counter
from collections.abc import Collection

from ..assignment import Assignment
from ..screening.selection import include_entry

MOST_NAMED = 20  # past this many, doubts are counted rather than named


def listing(assignment: Assignment, shipped: Collection[str]) -> list[str]:
    lines = ["  Ships:"]
    folders: Counter[str] = Counter()
    for name in shipped:
        top, inside, _ = name.partition("/")
        if inside:
            folders[top] += 1
        else:
            lines.append(f"    {name}")
    for folder, count in sorted(folders.items()):
        lines.append(f"    {folder}/ ({count} {'file' if count == 1 else 'files'})")
    return lines + _doubts(assignment) + left_out(assignment)


def left_out(assignment: Assignment) -> list[str]:
    selection = assignment.selection
    lines = []
    for name, reason in sorted((selection.excluded | selection.withheld).items()):
        if name in selection.for_grading:
            reason += ", and is there only at grading"
        lines.append(f"    {name} {reason}")
    for master in assignment.masters:
        if master.removed:
            lines.append(f"    from {master.name}.ipynb, where an answer could hide: {', '.join(master.removed)}")
    if selection.withheld:
        entry = include_entry(assignment.course.source(assignment.name), min(selection.withheld))
        lines.append("  If one of these holds no answer, name it in nbgrader_config.py, like this:")
        lines.append(f'    c.CourseDirectory.include = ["*", "{entry}"]')
    if not lines:
        return []
    return ["  Left out:", *lines]


def _doubts(assignment: Assignment) -> list[str]:
    doubts = sorted(assignment.selection.doubts.items())
    if not doubts:
        return []
    lines = ["  Shipped, but check these yourself:"]
    for name, doubt in doubts[:MOST_NAMED]:
        lines.append(f"    {name} {doubt}")
    if len(doubts) > MOST_NAMED:
        lines.append(f"    and {len(doubts) - MOST_NAMED} more")
    return lines
