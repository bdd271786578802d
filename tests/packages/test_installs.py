"""Installs the packages in the folder that PHASEGATE_DIST names, in each way that a user may."""

import os
import sys
import tarfile
from pathlib import Path

import pytest
from registry import serving
from user import INSTALLS, User, is_refusal

DIST = Path(os.environ["PHASEGATE_DIST"]).resolve()


@pytest.fixture(scope="session")
def registry():
    with serving(DIST.glob("*.tgz")) as address:
        yield address


@pytest.fixture(scope="session")
def binary():
    [archive] = DIST.glob("*.tar.gz")
    with tarfile.open(archive) as files:
        return files.extractfile("phasegate").read()


@pytest.fixture
def user(tmp_path, registry):
    return User(tmp_path, DIST, registry, sys.executable)


def program_that_the_hook_starts(user):
    line = user.hook_line().replace("exec ", "started ")
    return Path(user.sh('started() { command -v "$1"; exit; }; ' + line).strip())


@pytest.mark.parametrize("way", INSTALLS)
def test_a_hook_starts_the_binary_itself_and_refuses(user, binary, way):
    user.prepare(way)
    phasegate = user.set_up(way)
    assert is_refusal(user.sh(user.hook_line(), user.early_write()))
    is_the_binary = program_that_the_hook_starts(user).read_bytes() == binary
    assert is_the_binary
    assert user.sh(f"{phasegate} doctor").startswith("[ok]")


@pytest.mark.parametrize("way", ["uv tool install", "npm i -g"])
def test_the_demo_and_a_whole_run_work(user, way):
    user.sh(INSTALLS[way][0])
    assert "is not allowed yet" in user.sh("phasegate demo")
    user.sh("phasegate init && phasegate new own && phasegate start verify --set test=true")
    user.sh("phasegate check && phasegate finish && phasegate status --require-finished")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has static binaries")
def test_the_binary_is_static(user):
    user.sh(INSTALLS["archive"][0])
    assert "not a dynamic executable" in user.sh("ldd ~/.local/bin/phasegate", check=False)


def test_a_teammates_first_hook_works_where_npm_ran_no_scripts(user, binary):
    user.set_up("npm i -D")
    user.sh("npm ci --ignore-scripts")
    program = program_that_the_hook_starts(user)
    assert program.stat().st_size < len(binary)
    assert is_refusal(user.sh(user.hook_line(), user.early_write()))
    assert program.stat().st_size == len(binary)


def test_the_install_script_leaves_nothing_for_the_first_call(user, binary):
    user.sh("npm i -g phasegate")
    assert (user.home / ".local/bin/phasegate").stat().st_size == len(binary)


def test_a_launcher_that_cannot_replace_itself_works_and_doctor_names_it(user):
    user.sh("npm i -g --ignore-scripts phasegate")
    # Root may write to any folder, so these stand in for one that is read-only.
    user.sh("for name in ln cp; do ln -s $(which false) ~/.local/bin/$name; done")
    user.sh("phasegate init && phasegate start ulysses --set test=true")
    assert is_refusal(user.sh(user.hook_line(), user.early_write()))
    assert "--version` once as its owner" in user.sh("phasegate doctor")


def test_a_missing_platform_package_is_named(user):
    user.sh("npm i -D --omit=optional phasegate")
    assert "without --omit=optional" in user.sh("npx phasegate --version", check=False)


@pytest.mark.parametrize(
    ("line", "saying"),
    [
        ("npx --yes phasegate init", "only under npm or npx"),
        ('uv tool run --from "$DIST"/*.whl phasegate init', "is in a virtualenv"),
    ],
)
def test_init_says_that_a_passing_install_will_not_do(user, line, saying):
    assert saying in user.sh(line)
