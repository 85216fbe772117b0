"""Works out what students must not see, from the source notebooks and from solutions/."""

import ast
import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from nbformat import NotebookNode
from nbgrader import preprocessors, utils
from traitlets.config import Config

from ..files import digest, read_folder
from .phrases import SHORTEST, code_phrases, prose_phrases, squeezed

LEAST_PASSAGE = 24  # letters. Less than this, such as `df.head()`, is written alike by people who never met
LEAST_CELL = 12  # letters, for an answer together with the given lines around it
DEFINITION = re.compile(r"^\s*def (\w+).*", re.MULTILINE)
PICTURE = re.compile(r"!\[[^\]]*\]\(<?([^)>\"]+)|<img[^>]*src=[\"']([^\"']+)")
WRITTEN_SUFFIXES = (".py", ".md", ".toml")  # other files in solutions/ may be data, and count only as exact copies


@dataclass(frozen=True)
class Markers:
    """The lines around a region that nbgrader hides."""

    begin: str
    end: str


@dataclass(frozen=True)
class Passage:
    """One hidden region, or one private file or function."""

    origin: str  # as the instructor is told it
    phrases: frozenset[bytes]


@dataclass(frozen=True)
class Outline:
    """What students do see of a notebook. A copy is known by it, even when its answers are other ones."""

    name: str
    prose: frozenset[bytes]
    code: frozenset[bytes]
    signatures: frozenset[bytes]  # the `def` lines that students are to complete
    stubs: dict[bytes, int]  # how often a blank copy says "YOUR CODE HERE" and the like


@dataclass(frozen=True)
class Secrets:
    passages: tuple[Passage, ...] = ()
    outlines: tuple[Outline, ...] = ()
    markers: tuple[Markers, ...] = ()
    copies: tuple[tuple[str, str], ...] = ()  # the digest of a private file or picture, and its origin
    pictures: tuple[str, ...] = ()  # the paths of pictures that only hidden text shows
    tasks: tuple[str, ...] = ()  # the ids of the answer cells, and the functions that they define
    shown: bytes = b""  # all that students see, squeezed

    def __add__(self, other: "Secrets") -> "Secrets":
        return Secrets(**{field: value + getattr(other, field) for field, value in vars(self).items()})


def notebook_secrets(name: str, source: NotebookNode, handout: NotebookNode, config: Config) -> Secrets:
    """Whatever the source has and its handout lacks."""
    markers = _markers(config)
    shown_text = "\n".join(cell.source for cell in handout.cells)
    shown = squeezed(shown_text)
    unchanged = {cell.source for cell in handout.cells}
    passages: list[Passage] = []
    copies: list[tuple[str, str]] = []
    pictures: list[str] = []
    tasks: list[str] = []
    for number, cell in enumerate(source.cells, start=1):
        if cell.source in unchanged:
            continue
        cell_id = cell.metadata.get("nbgrader", {}).get("grade_id", str(number))
        origin = f"the hidden part of cell {cell_id} in {name}"
        passages += _cell_passages(cell, origin, markers, shown)
        for content in _embedded_pictures(cell, shown_text):
            copies.append((digest(content), f"a picture from {origin}"))
        if cell.cell_type == "markdown":
            pictures += _linked_pictures(cell.source, shown_text)
        if utils.is_solution(cell):
            tasks += [cell_id, *DEFINITION.findall(cell.source)]
    outlines: tuple[Outline, ...] = ()
    if passages or tasks:  # a copy of a notebook that hides nothing is harmless
        outlines = (_outline(name, source, shown, config),)
    return Secrets(tuple(passages), outlines, markers, tuple(copies), tuple(pictures), tuple(tasks), shown)


def solutions_secrets(solutions: Path, assignment: str, notebooks: Secrets) -> Secrets:
    """Every file in solutions/, and each of this assignment's functions that answers a task."""
    passages: list[Passage] = []
    copies: list[tuple[str, str]] = []
    for name, content in read_folder(solutions).items():
        # A link from here to the course's data does not make the data private.
        if not content.strip() or not (solutions / name).resolve().is_relative_to(solutions.resolve()):
            continue
        origin = f"solutions/{name}"
        copies.append((digest(content), origin))
        if not name.endswith(WRITTEN_SUFFIXES):
            continue
        text = content.decode(errors="replace")
        passages += _passage(f"much of {origin}", code_phrases(text), notebooks.shown)
        if name.endswith(".py") and Path(name).parts[0] in (assignment, f"{assignment}.py"):
            for function, body in _function_bodies(text):
                if function in notebooks.tasks:
                    passages += _passage(f"{function} from {origin}", code_phrases(body), notebooks.shown)
    return Secrets(tuple(passages), copies=tuple(copies))


def _markers(config: Config) -> tuple[Markers, ...]:
    """The course's own, and nbgrader's, which an older file may still use."""
    markers = []
    for settings in (config, Config()):
        solutions = preprocessors.ClearSolutions(config=settings)
        tests = preprocessors.ClearHiddenTests(config=settings)
        schemes = preprocessors.ClearMarkScheme(config=settings)
        markers += [
            Markers(solutions.begin_solution_delimeter, solutions.end_solution_delimeter),
            Markers(tests.begin_test_delimeter, tests.end_test_delimeter),
            Markers(schemes.begin_mark_scheme_delimeter, schemes.end_mark_scheme_delimeter),
        ]
    return tuple(dict.fromkeys(markers))


def _cell_passages(cell: NotebookNode, origin: str, markers: tuple[Markers, ...], shown: bytes) -> list[Passage]:
    regions = [""]
    for line in cell.source.splitlines(keepends=True):
        if any(pair.begin in line or pair.end in line for pair in markers):
            regions.append("")
        else:
            regions[-1] += line
    passages = []
    for region in regions:
        passages += _passage(origin, _phrases(cell, region), shown)
    # A short answer such as `return n * n` proves nothing alone, but it does under its own `def` line.
    given = any(phrase in shown for region in regions for phrase in _phrases(cell, region))
    whole = squeezed("".join(regions))
    if given and len(whole) >= LEAST_CELL and whole not in shown:
        passages.append(Passage(origin, frozenset([whole])))
    return passages


def _phrases(cell: NotebookNode, text: str) -> set[bytes]:
    if cell.cell_type == "code":
        return code_phrases(text)
    return prose_phrases(text)


def _passage(origin: str, phrases: set[bytes], shown: bytes) -> list[Passage]:
    """The phrases that students do not see anyway, if there is enough of them to know again."""
    hidden = frozenset(phrase for phrase in phrases if phrase not in shown)
    if sum(map(len, hidden)) < LEAST_PASSAGE:
        return []
    return [Passage(origin, hidden)]


def _outline(name: str, source: NotebookNode, shown: bytes, config: Config) -> Outline:
    prose: set[bytes] = set()
    code: set[bytes] = set()
    signatures: set[bytes] = set()
    for cell in source.cells:  # not the handout's, whose header and footer every notebook shares
        visible = {phrase for phrase in _phrases(cell, cell.source) if phrase in shown}
        if cell.cell_type != "code":
            prose |= visible
            continue
        code |= visible
        if utils.is_solution(cell):
            for definition in DEFINITION.finditer(cell.source):
                signatures |= code_phrases(definition[0]) & visible
    settings = preprocessors.ClearSolutions(config=config)
    stubs = {}
    for stub in map(squeezed, [*settings.code_stub.get("python", "").splitlines(), settings.text_stub]):
        if len(stub) >= SHORTEST and stub in shown:
            stubs[stub] = shown.count(stub)
    return Outline(name, frozenset(prose), frozenset(code), frozenset(signatures), stubs)


def _embedded_pictures(cell: NotebookNode, shown_text: str) -> Iterator[bytes]:
    """What an answer drew or attached. An export to Markdown or LaTeX saves each as a file."""
    bundles = [output.get("data", {}) for output in cell.get("outputs", [])]
    bundles += [cell.attachments[name] for name in unused_attachments(cell, shown_text)]
    for bundle in bundles:
        for mimetype, data in bundle.items():
            if mimetype == "image/svg+xml":
                yield data.encode()
            elif mimetype.startswith("image/"):
                with suppress(ValueError):  # a broken picture has no copies
                    yield base64.b64decode(data)


def unused_attachments(cell: NotebookNode, text: str) -> list[str]:
    """The names of the cell's attachments that the text does not refer to."""
    names = sorted(cell.get("attachments", {}), key=len, reverse=True)  # one name may be the start of another
    reference = re.compile(f"attachment:({'|'.join(map(re.escape, map(unquote, names)))})")
    used = reference.findall(unquote(text))
    return [name for name in names if unquote(name) not in used]


def _linked_pictures(markdown: str, shown_text: str) -> Iterator[str]:
    for in_markdown, in_html in PICTURE.findall(markdown):
        path = (in_markdown or in_html).strip().removeprefix("./")
        if path not in shown_text:
            yield unquote(path)


def _function_bodies(code: str) -> Iterator[tuple[str, str]]:
    try:
        module = ast.parse(code)
    except SyntaxError:
        return  # the author is told when it is imported, and the file still counts as a whole
    lines = code.splitlines()
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef):
            yield node.name, "\n".join(lines[node.body[0].lineno - 1 : node.end_lineno])
