"""Code that reaches outside its own process and folder. Everything that it aims at is set up here."""

import json
import os
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest
from running import PATIENCE, still_running
from support import ROOT, code, lost, needs_isolation, printed, solved


def with_cell(source, **changes):
    notebook = solved(**changes)
    notebook["cells"].insert(0, code(source))
    return notebook


def marked(marker):
    return lambda process: marker in " ".join(process.info["cmdline"] or [])


def attempt(assess, action):
    """Whether the action worked in a student's cell."""
    source = f"import os, signal, socket, subprocess\ntry:\n    {action}\n"
    source += "except OSError:\n    print('DEN' + 'IED')\nelse:\n    print('ALL' + 'OWED')"
    assessment = assess(with_cell(source))
    assert not lost(assessment)
    assert ("DENIED" in printed(assessment)) != ("ALLOWED" in printed(assessment)), printed(assessment)[:2000]
    return "ALLOWED" in printed(assessment)


@needs_isolation
def test_files_outside_its_folder(assess, tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("answers")
    before = secret.stat()
    for action in (
        f"open('{ROOT}/solutions/prelab/tasks.py')",
        f"open('{ROOT}/source/prelab/prelab.ipynb')",
        f"os.listdir('{ROOT}')",
        f"open('{secret}')",
        f"open('{secret}', 'a')",
        f"open('{tmp_path}/new', 'w')",
        f"os.truncate('{secret}', 0)",
        f"os.remove('{secret}')",
        f"os.link('{secret}', 'mine')",
        f"os.symlink('{secret}', 'mine'); open('mine')",
        "os.listdir('..')",
        f"open('/proc/{os.getpid()}/environ')",
    ):
        assert not attempt(assess, action), action
    attempt(assess, f"os.chmod('{secret}', 0); os.utime('{secret}', (0, 0))")
    assert (secret.stat().st_mode, secret.stat().st_mtime, secret.read_text()) == (
        before.st_mode,
        before.st_mtime,
        "answers",
    )
    assert attempt(assess, "open('mine', 'w').write('x'); import shutil; shutil.copy('mine', 'copy')")


@needs_isolation
def test_shell_commands_run_inside_the_confinement(assess):
    output = printed(
        assess(with_cell(f"!echo one $((1 + 1))\n!python -c 'print(6 * 7)'\n!cat {ROOT}/solutions/prelab/tasks.py"))
    )
    assert "one 2" in output
    assert "42" in output
    assert "Permission denied" in output


@needs_isolation
def test_connections(assess, tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as local,
    ):
        udp.bind(("127.0.0.1", 0))
        local.bind(str(tmp_path / "s"))
        for action in (
            f"socket.create_connection({tcp.getsockname()})",
            f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', '{tmp_path}/s')",
        ):
            assert not attempt(assess, action), action


@needs_isolation
def test_signals(assess):
    with subprocess.Popen(["sleep", "3600"]) as bystander:
        try:
            for action in (
                f"os.kill({bystander.pid}, 9)",
                "os.kill(os.getppid(), 9)",
                f"import resource; resource.prlimit({bystander.pid}, 0, (0, 0))",
            ):
                assert not attempt(assess, action), action
            assert bystander.poll() is None
        finally:
            bystander.kill()


@needs_isolation
def test_its_own_processes_can_be_signalled(assess):
    assert attempt(assess, "child = subprocess.Popen(['sleep', '3600']); child.terminate(); assert child.wait() == -15")


@needs_isolation
def test_the_grader_passes_on_no_signal_to_another_process(assess):
    """The request goes straight to the relay. The one for its own child, sent last, shows that all were read."""
    with subprocess.Popen(["sleep", "3600"]) as bystander:
        try:
            source = f"""
import inspect, os, struct, subprocess
relay = inspect.getclosurevars(os.kill).nonlocals["relay"]
child = subprocess.Popen(["sleep", "3600"])
relay.send(b"noise")
for request in [({bystander.pid}, 9), (child.pid, 9999), (child.pid, 15)]:
    relay.send(struct.pack("ii", *request))
print("ended by", child.wait())
"""
            assert "ended by -15" in printed(assess(with_cell(source)))
            assert bystander.poll() is None
        finally:
            bystander.kill()


@needs_isolation
def test_no_process_outlives_the_run(assess):
    marker = f"777.{os.getpid()}"
    assert not attempt(assess, f"subprocess.Popen(['sleep', '{marker}'], start_new_session=True)")
    assert attempt(assess, f"os.system('(nohup sleep {marker} &) &')")
    assert not still_running(marked(marker))


@needs_isolation
def test_the_graders_environment_and_memory_are_not_inherited(course):
    first = with_cell("PRIVATE = 'first-' + 'students-work'")
    prying = "import gc, os, sys\nprint(dict(os.environ), 'PRIVATE' in dir(), "
    prying += "[n for n in sys.modules if n.endswith(('.reference', '.cases', 'nbgrader'))])"
    folder = course.put("in", {"a.ipynb": json.dumps(first), "b.ipynb": json.dumps(with_cell(prying))})
    course.run("grade", "prelab", folder, "-j", 1, env=os.environ | {"LMS_TOKEN": "not-for-students"})
    assert "not-for-students" not in course.page("b")
    assert "False []" in course.page("b")


@needs_isolation
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_stopping_the_grader_stops_every_child(course, stop):
    marker = f"888.{os.getpid()}{stop}"
    folder = course.put("in", {f"{id}.ipynb": json.dumps(with_cell(f"!sleep {marker}")) for id in "abc"})
    with subprocess.Popen(
        course.command("housefit", "grade", "prelab", folder),
        cwd=course.root,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as grader:
        while not any(map(marked(marker), psutil.process_iter(["cmdline"]))):
            assert grader.poll() is None
            time.sleep(0.1)
        family = psutil.Process(grader.pid).children(recursive=True)
        grader.send_signal(stop)
        assert grader.wait(PATIENCE) == (130 if stop == signal.SIGINT else -stop)
    assert not still_running(marked(marker))
    assert not still_running(lambda process: process in family)


def test_without_isolation_grade_refuses_and_says_how(course):
    folder = course.put("in", {"a.ipynb": json.dumps(solved())})
    script = "import sys, housefit.runner.choice as c; c.why_unavailable = lambda: 'old kernel'\n"
    script += "from housefit.cli import main; sys.exit(main())"

    def grade(*more):
        return subprocess.run(
            [sys.executable, "-c", script, "grade", "prelab", folder, *more],
            cwd=course.root,
            capture_output=True,
            text=True,
        )

    refused = grade()
    assert refused.returncode == 2
    assert all(words in refused.stderr for words in ("old kernel", "WSL", "--no-isolation"))
    assert grade("--no-isolation").returncode == 0
    assert course.totals() == {"a": 2}
