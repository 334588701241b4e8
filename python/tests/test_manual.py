import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def examples(page, language):
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert blocks
    return "\n".join(blocks)


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/courses.md",
        "docs/gpu-rigs.md",
        "docs/materials.md",
        "docs/rigs.md",
        "docs/scatter.md",
        "docs/steps.md",
        "docs/streaming.md",
        "docs/python.md",
        "docs/tutorials/robotics.md",
    ],
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(examples(page, "python"), {})  # noqa: S102


def test_the_command_line_tutorial_prints_what_it_shows(tmp_path):
    page, program = "docs/tutorials/gis.md", os.environ.get("RIDGECAST", "ridgecast")
    script = 'ridgecast() { command "$0" "$@"; }\n' + examples(page, "sh")
    done = subprocess.run(
        ["sh", "-ec", script, program], cwd=tmp_path, check=False, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert examples(page, "text") in done.stdout
