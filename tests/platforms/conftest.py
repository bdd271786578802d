"""Chooses the system for each file of tests. .ci/platforms sets the variables that it reads."""

import contextlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from project import Project
from systems import LikeMacOS, Native, Wine


def named_path(variable):
    return Path(os.environ[variable]).resolve()


@pytest.fixture(scope="session")
def windows(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    if sys.platform == "win32":
        yield Native(named_path("PHASEGATE_BIN"), home)
    elif sys.platform == "linux":
        programs, shell = named_path("WINE_PROGRAMS"), named_path("WINE_SHELL")
        with Wine(named_path("PHASEGATE_WINDOWS_BIN"), home, programs, shell) as wine:
            yield wine
    else:
        pytest.skip("it needs Windows or wine")


@pytest.fixture(scope="session")
def macos(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    if sys.platform == "darwin":
        yield Native(named_path("PHASEGATE_BIN"), home)
    elif sys.platform == "linux" and os.access("/dev/fuse", os.W_OK):
        with LikeMacOS(named_path("PHASEGATE_BIN"), home) as likeness:
            yield likeness
    else:
        pytest.skip("it needs macOS, or Linux with FUSE")


@contextlib.contextmanager
def scratch_project(system):
    parent = Path(tempfile.mkdtemp(dir=system.temporary))
    yield Project(system, parent / "My Caf\u00e9")
    shutil.rmtree(parent, ignore_errors=True)


@pytest.fixture
def project(system):
    with scratch_project(system) as project:
        yield project


@pytest.fixture(scope="module")
def playing(system):
    """A run that tests share, so they only ask it about calls, and change nothing."""
    with scratch_project(system) as project:
        # The accent is a character of its own here, as Finder writes it, and not in the game.
        project.put("cafe\u0301/menu.txt", "old\n")
        yield project.play()
