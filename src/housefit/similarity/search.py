"""The search for similar work, from hand-ins to pairs."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from .evidence import identical_sentence, shared_sentence
from .given import Given
from .own_work import OwnWork, Reader
from .passages import every_own_cell, matching_ids, matching_passages
from .rarity import LARGEST_RING, Shared, shared_by_pairs, unusual_phrases
from .records import HandIn, SimilarPair, SourceCell
from .weighing import LONG_TEXT, OWN_WORK_OF_A_FILE, Overlap, is_enough, phrases_by_cell


def find_similar(handins: Sequence[HandIn], handout: Sequence[SourceCell]) -> list[SimilarPair]:
    """The pairs that a person should look at: identical hand-ins first, then those that share the most."""
    reader = Reader(Given(handout))
    works = [reader.own_work(handin) for handin in sorted(handins, key=lambda handin: handin.student)]
    pairs: dict[tuple[str, str], SimilarPair] = {}
    for pair in _identical_pairs(works) + _sharing_pairs(works):
        pairs.setdefault((pair.student_a, pair.student_b), pair)
    return list(pairs.values())


def _identical_pairs(works: Sequence[OwnWork]) -> list[SimilarPair]:
    """These need no class to compare with."""
    by_content: dict[tuple[str, ...], list[OwnWork]] = defaultdict(list)
    for work in works:
        by_content[tuple(cell.source for cell in work.handin.cells)].append(work)
    pairs = []
    for same in by_content.values():
        if len(same) == 1 or len(same[0].phrases()) < OWN_WORK_OF_A_FILE:
            continue
        students = [work.handin.student for work in same]
        if len(students) <= LARGEST_RING:
            couples = list(combinations(students, 2))
        else:  # everyone is named, without a row for every two of them
            couples = [(students[0], other) for other in students[1:]]
        sentence, matches = identical_sentence(len(same)), tuple(every_own_cell(same[0]))
        pairs += [SimilarPair(a, b, sentence, matches) for a, b in couples]
    return pairs


def _sharing_pairs(works: Sequence[OwnWork]) -> list[SimilarPair]:
    unusual = unusual_phrases(works)
    named = []
    for (first, second), shared in shared_by_pairs(works, unusual).items():
        if len(shared.phrases) < LONG_TEXT and not shared.ids:
            continue  # most pairs: no rule asks for less
        a, b = works[first], works[second]
        overlap = _overlap(a, shared, (len(unusual[first]), len(unusual[second])))
        if is_enough(overlap):
            matches = matching_passages(a, b, shared.phrases) + matching_ids(a, b, shared.ids)
            matches.sort(key=lambda match: (match.a, match.b))
            pair = SimilarPair(a.handin.student, b.handin.student, shared_sentence(overlap, matches), tuple(matches))
            named.append((-len(shared.phrases), first, second, pair))
    return [pair for *_, pair in sorted(named)]


def _overlap(work: OwnWork, shared: Shared, unusual: tuple[int, int]) -> Overlap:
    # One fault, such as a missing import, may give the same error in many tasks.
    task_by_behaviour = {behaviour: task for task, behaviour in sorted(shared.mistakes, reverse=True)}
    return Overlap(
        code=phrases_by_cell(work, "code", shared.phrases),
        text=phrases_by_cell(work, "text", shared.phrases),
        ids=len(shared.ids),
        mistaken_tasks=sorted(task_by_behaviour.values()),
        unusual=unusual,
    )
