"""The floor: only the students' own cells and their figures, in forks of a warm process.

Run in a course as `floor.py NAME`.
"""

import gc
import io
import json
import os
import sys
import tempfile
from contextlib import redirect_stderr, redirect_stdout, suppress
from multiprocessing import get_context
from pathlib import Path

os.environ |= {"OPENBLAS_NUM_THREADS": "1", "MPLBACKEND": "agg"}
import matplotlib.pyplot as plt  # noqa: E402
import pandas  # noqa: E402, F401


def show(*args: object, **kwargs: object) -> None:
    for number in plt.get_fignums():
        plt.figure(number).savefig(io.BytesIO(), dpi=72, pil_kwargs={"compress_level": 1})
    plt.close("all")


def run(path: Path, only_imports: bool = False) -> None:
    names = {"__name__": "__main__", "display": print}
    cells = [cell for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code"]
    for cell in cells:
        if "ungraded" not in cell["metadata"].get("tags", []) and not cell["metadata"]["nbgrader"]["grade"]:
            lines = [line for line in "".join(cell["source"]).splitlines() if not line.startswith("%")]
            source = "\n".join(line for line in lines if not only_imports or line.startswith(("import ", "from ")))
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                with suppress(Exception):
                    exec(source, names)
                with suppress(Exception):
                    show()


def main(name: str) -> None:
    notebooks = sorted(Path.cwd().glob(f"submitted/*/{name}/{name}.ipynb"))
    with tempfile.TemporaryDirectory() as folder:
        for data in Path.cwd().glob(f"source/{name}/*.csv"):
            (Path(folder) / data.name).symlink_to(data)
        os.chdir(folder)
        plt.show = show
        run(notebooks[0], only_imports=True)
        plt.scatter([1], [1], label="a")
        plt.legend()
        show()
        gc.freeze()
        with get_context("fork").Pool(len(os.sched_getaffinity(0)), maxtasksperchild=1) as pool:
            list(pool.imap_unordered(run, notebooks))


if __name__ == "__main__":
    main(sys.argv[1])
