"""Makes `pytest` validate the lessons: nbval compares each cell's text with what was saved."""

import os
from pathlib import Path

from xdist.scheduler import LoadScopeScheduling

from pedagogy.lessons import QUIET
from pedagogy.warmup import compile_loops

os.environ.update(QUIET)


def pytest_configure(config):
    config.option.nbval_sanitize_with = str(Path(__file__).parent / "tests/lessons/nbval.cfg")


def pytest_sessionstart(session):
    """Compile once, before the workers start, and not in each of them."""
    if not hasattr(session.config, "workerinput"):
        compile_loops()


class KeepNotebooksWhole(LoadScopeScheduling):
    """A notebook's cells share a kernel, so they go to one worker. Other tests go anywhere."""

    def _split_scope(self, nodeid):
        return nodeid if "tests/lessons/" in nodeid else nodeid.split("::")[0]


def pytest_xdist_make_scheduler(config, log):
    return KeepNotebooksWhole(config, log)
