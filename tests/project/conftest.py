import shutil

import pytest
from projects import FIRST, SECOND, draw, start

from scip_spot import Project


@pytest.fixture(scope="session")
def searched_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("searched")
    start(folder / "job.review", draw(folder / "plan.pdf", FIRST, SECOND)).search(jobs=1)
    return folder


@pytest.fixture
def project(searched_folder, tmp_path, monkeypatch):
    """job.review in the current folder, with the 5 pumps and 3 valves of plan.pdf found."""
    shutil.copytree(searched_folder, tmp_path / "job")
    monkeypatch.chdir(tmp_path / "job")
    return Project("job.review")
