import os
import shutil
import subprocess

import pytest


@pytest.fixture
def program():
    """Runs a system program and returns its output. In CI a missing one fails the test."""

    def run(name, *arguments):
        if shutil.which(name) is None and os.environ.get("CI") != "true":
            pytest.skip(f"{name} is not installed")
        done = subprocess.run([name, *map(str, arguments)], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run
