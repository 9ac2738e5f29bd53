import json
import shlex
import subprocess
import sys

import pytest


@pytest.fixture
def command(tmp_path):
    """Runs `wargym` in a process, and gives its output: parsed if it is JSON, or the error."""

    def run(arguments, status=0, **options):
        words = [sys.executable, "-m", "wargym_training.cli", *shlex.split(arguments)]
        done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, **options)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        if status:
            return done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done.stdout

    return run
