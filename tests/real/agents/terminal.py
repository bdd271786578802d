"""A client's terminal UI, driven through tmux."""

import os
import re
import subprocess
import time

from .client import PATIENCE

# The clients take an Enter that closely follows other keys for a part of pasted text.
PASTE_WINDOW = 0.7


class Terminal:
    """Use it in a `with` statement, which starts the client and ends it."""

    def __init__(self, client, model):
        self.client = client
        self.command = client.terminal_command(model)
        self.env = {**client.project.env, **client.variables(model)}

    def __enter__(self):
        self.tmux("new-session", "-d", "-x", "160", "-y", "200", *self.command)
        return self

    def __exit__(self, *_):
        self.tmux("kill-server")

    def tmux(self, *words):
        project = self.client.project
        # The socket's path is relative, because the length of an absolute one is limited.
        command = ["tmux", "-u", "-f", os.devnull, "-S", "../tmux", *words]
        done = subprocess.run(command, cwd=project.root, env=self.env, capture_output=True)
        return done.stdout.decode()

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def wait_until(self, condition, what):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, f"Waited in vain for {what}:\n{self.screen()}"
            time.sleep(0.2)

    def wait_for(self, pattern):
        self.wait_until(lambda: re.search(pattern, self.screen()), pattern)

    def enter(self, line):
        """Types a line when the client is ready for one, and sends it."""
        self.wait_for(self.client.ready_screen)
        times_shown = self.screen().count(line)
        # The space closes the menu of completions, which would take the Enter for itself.
        self.tmux("send-keys", "-l", f"{line} ")
        self.wait_until(lambda: self.screen().count(line) > times_shown, line)
        self.press("Enter")

    def press(self, *keys):
        time.sleep(PASTE_WINDOW)
        self.tmux("send-keys", *keys)

    def answer(self, dialog, key):
        """Presses a key until the dialog is gone. A client may drop one that comes early."""
        self.wait_for(dialog)

        def is_gone_after_key():
            self.press(key)
            time.sleep(2)
            return not re.search(dialog, self.screen())

        self.wait_until(is_gone_after_key, "the dialog to close")
