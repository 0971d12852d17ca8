import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from installing import install_in_place

PAGE = Path(__file__).parents[1] / "docs" / "plugins.md"


def test_the_tutorial_runs_from_an_empty_folder(tmp_path):
    section = PAGE.read_text().split("\n## ")[1]
    files = re.findall(r"as `(\S+)`:\n\n```\w+\n(.*?)```", section, re.S)
    commands = re.search(r"```sh\n(.*?)```", section, re.S)[1].splitlines()
    assert sum(len(text.splitlines()) for _, text in files) + len(commands) < 30
    assert commands[0] == "pip install -e ."
    assert commands[-1] == "evonet reduce breast-cancer --selection mine --jobs 2"

    for name, text in files:
        (tmp_path / name).write_text(text)
    install_in_place(tmp_path)
    for command in commands[1:]:
        done = subprocess.run(
            [sys.executable, "-m", *shlex.split(command)],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(tmp_path)},
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stdout + done.stderr
    assert "Inputs" in done.stdout
