"""Makes `pytest --nbval-lax release` able to fail.

A stub has to be allowed to raise, and nbval's tag for that would let any error through.
"""

from collections.abc import Generator

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    yield
    for output in getattr(item, "test_outputs", None) or []:
        if output["output_type"] == "error" and output["ename"] != "NotImplementedError":
            pytest.fail(f"The cell raised {output['ename']}: {output['evalue']}", pytrace=False)
        for task, verdict in output.get("metadata", {}).get("selfcheck", {}).items():
            if verdict["state"] == "wrong" or verdict["mistake"] == "not-defined":
                pytest.fail(f"{task} is broken: {output['data']['text/plain']}", pytrace=False)
