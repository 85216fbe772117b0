"""A student at a real kernel, who edits, runs and deletes cells in any order."""

import os
import shutil
import sys
import uuid
from dataclasses import dataclass

from jupyter_client.manager import KernelManager
from running import PATIENCE
from support import ROOT, handout

# JupyterLab sends our cells' ids, VS Code sends ids of its own, and Colab sends none.
FRONT_ENDS = ["lab", "vscode", "colab"]
NO_GRADER = "import sys; sys.modules.update(housefit=None, nbgrader=None)"


@dataclass
class Said:
    state: str
    mistake: str
    text: str


class Student:
    def __init__(self, folder, name="prelab", front_end="lab", answers=None, python=sys.executable):
        shutil.copytree(ROOT / "release" / name, folder, dirs_exist_ok=True)
        self.notebook = handout(name)
        self.cells = {each["id"]: each for each in self.notebook["cells"] if each["cell_type"] == "code"}
        self._folder, self._front_end, self._python, self._deleted = folder, front_end, python, []
        for id, source in (answers or {}).items():
            if id in self.cells:
                self.type(id, source)
        self._start()

    def _start(self):
        self._kernel = KernelManager()
        self._kernel.kernel_spec.argv[0] = str(self._python)
        self._kernel.start_kernel(cwd=self._folder, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
        self._client = self._kernel.client()
        self._client.start_channels()
        self._client.wait_for_ready(timeout=PATIENCE)
        self._client.execute_interactive(NO_GRADER, silent=True, timeout=PATIENCE)

    def close(self):
        self._client.stop_channels()
        self._kernel.shutdown_kernel(now=True)

    def restart(self):
        self.close()
        self._start()

    def type(self, id, source, after=None):
        """With `after`, it is a new cell."""
        if after:
            new = {"cell_type": "code", "id": id, "metadata": {}, "outputs": [], "execution_count": None}
            self.notebook["cells"].insert(self.notebook["cells"].index(self.cells[after]) + 1, new)
            self.cells[id] = new
        self.cells[id]["source"] = source

    def delete(self, id):
        self.notebook["cells"].remove(self.cells.pop(id))
        self._deleted.append(id)

    def run(self, id, source=None, after=None):
        """Gives the cell's outputs."""
        if source is not None:
            self.type(id, source, after)
        metadata = {
            "lab": {"cellId": id, "deletedCells": self._deleted},
            "vscode": {"cellId": f"vscode-notebook-cell:#{uuid.uuid5(uuid.NAMESPACE_URL, id)}"},
            "colab": {},
        }[self._front_end]
        content = {"code": "".join(self.cells[id]["source"]), "silent": False, "store_history": True}
        request = self._client.session.msg("execute_request", content | {"stop_on_error": False}, metadata=metadata)
        self._client.shell_channel.send(request)
        self._deleted, outputs = [], []
        while True:
            message = self._client.get_iopub_msg(timeout=PATIENCE)
            if message["parent_header"].get("msg_id") != request["header"]["msg_id"]:
                continue
            if message["content"].get("execution_state") == "idle":
                self.cells[id]["outputs"] = outputs
                return outputs
            if message["msg_type"] in ("display_data", "error", "stream"):
                outputs.append(message["content"] | {"output_type": message["msg_type"]})

    def run_down_to(self, last, skipping=()):
        for id in [each["id"] for each in self.notebook["cells"] if each["id"] in self.cells]:
            if id not in skipping and (id == last or not id.startswith("explore")):
                self.run(id)
            if id == last:
                return

    def check(self, task):
        (id,) = {f"test_{task}", f"check_{task}"} & self.cells.keys()
        (box,) = self.run(id)
        verdict = box["metadata"]["selfcheck"][task]
        return Said(verdict["state"], verdict["mistake"], box["data"]["text/plain"])

    def summary(self):
        (box,) = self.run("summary")
        return box["data"]["text/plain"]
