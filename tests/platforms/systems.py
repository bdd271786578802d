"""The systems that the binary runs on: this one, Windows under wine, and a likeness of macOS.

Each has a `temporary` folder for projects, says how the binary `sees` a path, and `start`s it.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from subprocess import DEVNULL, PIPE

PIPES = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE}
KEPT_VARIABLES = ["PATH", "PATHEXT", "SYSTEMROOT", "COMSPEC", "TEMP", "TMP"]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def clean_environment(home):
    kept = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
    homes = dict.fromkeys(["HOME", "USERPROFILE", "APPDATA"], str(home))
    return kept | homes | {"LC_ALL": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}


class Native:
    def __init__(self, binary, home):
        self.binary = binary
        self.environment = clean_environment(home)
        self.temporary = Path(tempfile.gettempdir() if os.name == "nt" else "/tmp").resolve()

    def sees(self, path):
        return str(path)

    def start(self, args, folder, variables):
        environment = self.environment | variables
        return subprocess.Popen([self.binary, *args], cwd=folder, env=environment, **PIPES)

    def hold_open(self, path):
        return open(path)


class Wine:
    """`programs` is a folder with what wine/*.c build, and `shell` the one with MSYS2's sh.exe."""

    def __init__(self, binary, home, programs, shell):
        self.binary = binary
        self.programs = programs
        self.drive = home / "wine" / "drive_c"
        self.environment = clean_environment(home) | {
            "WINEPREFIX": str(self.drive.parent),
            "WINEPATH": ";".join("Z:" + str(it).replace("/", "\\") for it in [programs, shell]),
            "WINEDEBUG": "-all",
            # Otherwise wine would offer to download .NET and a browser.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
        }

    def __enter__(self):
        self.drive.parent.mkdir()
        self.run("wineserver", "--persistent")
        # Wine's services start with its first program, and would keep that one's pipes open.
        self.run("wine", "wineboot", "--init")
        [self.temporary] = [it for it in self.drive.glob("users/*/Temp") if it.is_dir()]
        return self

    def __exit__(self, *_):
        self.run("wineserver", "--kill")
        self.run("wineserver", "--wait")
        shutil.rmtree(self.drive.parent)

    def run(self, *args):
        silent = {"stdin": DEVNULL, "stdout": DEVNULL, "stderr": DEVNULL}
        subprocess.run(args, env=self.environment, check=True, **silent)

    def sees(self, path):
        return "\\".join(["C:", *path.relative_to(self.drive).parts])

    def start(self, args, folder, variables):
        environment = self.environment | variables
        return subprocess.Popen(["wine", self.binary, *args], cwd=folder, env=environment, **PIPES)

    @contextlib.contextmanager
    def hold_open(self, path):
        line = ["wine", self.programs / "hold.exe", path.name]
        with subprocess.Popen(line, cwd=path.parent, env=self.environment, **PIPES) as holder:
            assert holder.stdout.readline().strip() == b"open"
            yield


class LikeMacOS:
    """Linux with no /proc. Its /tmp leads to /private/tmp, which ignores case and accents."""

    def __init__(self, binary, home):
        self.binary = binary
        self.home = home
        self.environment = clean_environment(home)
        self.temporary = home / "mounted"

    def __enter__(self):
        stored = self.home / "stored"
        stored.mkdir()
        self.temporary.mkdir()
        script = Path(__file__).with_name("folding_disk.py")
        self.disk = subprocess.Popen([sys.executable, script, stored, self.temporary])
        wait_until(lambda: self.temporary.is_mount() or self.disk.poll() is not None)
        assert self.temporary.is_mount(), "FUSE is needed"
        return self

    def __exit__(self, *_):
        self.disk.terminate()
        self.disk.wait()

    def sees(self, path):
        return str("/private/tmp" / path.relative_to(self.temporary))

    def start(self, args, folder, variables):
        line = ["bwrap", "--dev", "/dev", "--dir", "/home"]
        for name in ["/usr", "/bin", "/lib", "/lib64", "/etc"]:
            line += ["--ro-bind-try", name, name]
        line += ["--bind", self.temporary, "/private/tmp", "--symlink", "private/tmp", "/tmp"]
        line += ["--ro-bind", self.binary, "/phasegate", "--setenv", "HOME", "/home"]
        line += ["--chdir", self.sees(folder), "/phasegate", *args]
        return subprocess.Popen(line, env=self.environment | variables, **PIPES)
