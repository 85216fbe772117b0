"""The commands that make and release a course. nbgrader is imported late, while the runner is already warming up."""

import shutil
import tempfile
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from ..course import COURSE_FILES, Course, packaged_course
from ..errors import HousefitError
from ..files import CACHES, write_file
from ..runner.choice import best_isolation, start_runner, usable_cores
from . import summary


def _copy_course(origin: Path, folder: Path) -> Course:
    folder.mkdir(parents=True, exist_ok=True)
    for name in COURSE_FILES:
        if (origin / name).is_dir():
            shutil.copytree(origin / name, folder / name, ignore=shutil.ignore_patterns(*CACHES))
        elif (origin / name).exists():
            shutil.copyfile(origin / name, folder / name)
    return Course(folder.resolve())


def init(arguments: Namespace) -> None:
    folder = arguments.folder
    if folder.is_file() or any((folder / name).exists() for name in COURSE_FILES):
        raise HousefitError(f"{folder} already holds a course, or some of its files. Choose another folder.")
    _copy_course(packaged_course(), folder)
    print(
        f"Made a course in {folder}. It holds the answers, so keep it from students.\n"
        "Next, in that folder: housefit release"
    )


def new(arguments: Namespace) -> None:
    from ..starter import write_starter

    written = write_starter(Course.here(), arguments.name)
    print(f"Wrote {' and '.join(written)}.\nEdit both, then run: housefit release {arguments.name}")


def upgrade(arguments: Namespace) -> None:
    from ..upgrading import upgrade_course

    course = Course.here()
    with course.locked():
        print("\n".join(upgrade_course(course)))


def adopt(arguments: Namespace) -> None:
    from .. import adopting

    course = Course.here()
    with course.locked():
        print("\n".join(adopting.give_back(course) if arguments.undo else adopting.adopt(course)))


def release(arguments: Namespace) -> None:
    course = Course.here(arguments.name)
    with course.locked(), closing(start_runner(course, best_isolation())) as runner:
        from .. import releasing
        from ..assignment import Assignment

        for name in [arguments.name] if arguments.name else course.assignments():
            listing = releasing.release(Assignment(course, name), runner, arguments.anyway)
            folder, packed = course.shown(course.release(name)), course.shown(course.release_zip(name))
            print(f"Released {name}: {folder}/, and {packed} to post for students.")
            print("\n".join(listing))


def gradescope(arguments: Namespace) -> None:
    course = Course.here(arguments.name)
    with closing(start_runner(course, best_isolation())) as runner:
        from ..assignment import Assignment
        from ..handout.bundle import gradescope_bundle
        from ..release_proof import prove

        assignment = Assignment(course, arguments.name)
        bundle = gradescope_bundle(assignment, prove(assignment, runner).answers, arguments.visibility)
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    write_file(arguments.output, bundle, arguments.output.parent)
    print(f"Wrote {arguments.output}. Upload it as the autograder. It holds the answers, so keep it from students.")


def demo(arguments: Namespace) -> None:
    origin = Path.cwd() if (Path.cwd() / "source").is_dir() else packaged_course()
    course = _copy_course(origin, Path(tempfile.mkdtemp(prefix="housefit-demo-")))
    if not course.stays_in_its_folder:  # the samples would land among the real submissions
        raise HousefitError("This course's settings name folders outside it. Run the demo from another folder.")
    with course.locked(), closing(start_runner(course, best_isolation(), [origin])) as runner:
        from .. import grading, releasing, samples
        from ..assignment import Assignment

        for name in sorted(course.assignments(), reverse=True):
            assignment = Assignment(course, name)
            releasing.release(assignment, runner)
            print(f"\n{name}: released, and grading a class of samples")
            request = grading.Request(grading.Sources(samples.write_class(assignment)), jobs=usable_cores())
            summary.marks(grading.grade(assignment, runner, request, lambda done, total: None))
            summary.places(course, name)
