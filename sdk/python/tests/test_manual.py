"""Runs each snippet of docs/python.md, in order, as one program."""

import asyncio
import re
from contextlib import closing
from pathlib import Path
from typing import Any

import pytest

from frameworks import openai_model, pydantic_model
from world import Desktop, Server, shell


def test_the_snippets_run(tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]) -> None:
    manual = (Path(__file__).parents[3] / "docs" / "python.md").read_text("utf-8")
    program: dict[str, Any] = {"__name__": "manual"}
    with (
        closing(Server(tmp_path / "server")) as server,
        closing(Desktop(server, "local", tmp_path, "--allow", "terminal", "--allow", "import_local_files")) as desktop,
    ):
        (desktop.root / "README.md").write_text("# Hello\n")
        monkeypatch.setenv("ONCEWARD_SERVER", server.url)
        monkeypatch.setenv("ONCEWARD_KEY", server.key)
        monkeypatch.setattr("builtins.input", lambda _: "y")
        monkeypatch.chdir(tmp_path)
        for snippet in re.findall(r"^```python\n(.*?)^```", manual, re.DOTALL | re.MULTILINE):
            exec(snippet, program)

        async def agents() -> list[str]:
            async with program["AsyncOnceward"]() as client:
                return [
                    await program[name](client, model("terminal", shell("echo $((6*7))")), "local", name, "Go.")
                    for name, model in [("with_openai_agents", openai_model), ("with_pydantic_ai", pydantic_model)]
                ]

        assert all("42" in answer for answer in asyncio.run(agents()))
        program["client"].close()

    printed = capsys.readouterr().out
    for line in ("hello\n", "one\ntwo\n", "run-1.greet succeeded\n", "first to settle: greet\n"):
        assert line in printed
    assert (tmp_path / "downloaded.md").read_text() == "# Hello\n"
