"""Makes nbgrader's commands and Formgrader's buttons run housefit's steps.

nbgrader ignores a config that raises, and would then run student code unconfined. So this
file imports nothing of ours: a class named by a string fails loudly if it is missing.
"""

from contextlib import suppress
from pathlib import Path

c = get_config()  # noqa: F821
root = Path(__file__).resolve().parent

c.GenerateAssignment.exporter_class = "housefit.nbgrader_steps.Release"
c.Autograde.exporter_class = "housefit.nbgrader_steps.Autograde"
c.GenerateFeedback.exporter_class = "housefit.nbgrader_steps.Feedback"
c.ExchangeFactory.release_feedback = "housefit.nbgrader_steps.ReleaseFeedback"

c.CourseDirectory.root = str(root)
c.CourseDirectory.course_id = "housefit"

# On a JupyterHub, point this at a folder that students can reach.
c.Exchange.root = str(root / "exchange")
with suppress(OSError):
    (root / "exchange").mkdir(exist_ok=True)
