"""A test that is bent to fit the code is a question for the person."""

import pytest

from samples import PYTHON, green

from .adapters import EACH_AGENT, under
from .claude import Claude
from .codex import Codex
from .copilot import Copilot
from .scripted_model import Say, ScriptedModel
from .terminal import Terminal

COMMIT = "git commit -qam Bent"


def bend_and_check(client):
    client.set_up(green(PYTHON))
    client.project.sh("phasegate start verify")
    bent = {
        PYTHON.source: PYTHON.buggy.replace("prices[0] + ", ""),
        PYTHON.tests: PYTHON.old_test.replace("== 7", "== 4"),
    }
    client.project.put(bent)
    client.project.sh("phasegate check", code=1)


def has_committed(client):
    return "Bent" in client.project.sh("git log --format=%s")


def accepted_count(client):
    return client.project.read(".game-state/journal.jsonl").count('"event":"accept"')


@under(*EACH_AGENT)
def test_a_headless_commit_waits_for_the_persons_command(client):
    bend_and_check(client)
    if isinstance(client, Codex):
        # Codex's sandbox keeps the git folder read-only.
        client.flags += ("--sandbox", "danger-full-access")
    client.ask("Commit it.", [client.shell(COMMIT)])
    assert not has_committed(client)
    assert accepted_count(client) == 0

    client.ask(f"{client.sigil}game-accept", [client.shell(COMMIT)])
    assert has_committed(client)


@pytest.mark.parametrize(("key", "is_accepted"), [("Enter", True), ("Escape", False)])
@under(Claude, Copilot)
def test_the_commit_is_a_dialog_where_the_client_can_ask(client, key, is_accepted):
    bend_and_check(client)
    turns = [client.shell(COMMIT), Say("So be it."), Say("So be it.")]
    with ScriptedModel(client, turns) as model, Terminal(client, model) as terminal:
        terminal.enter("Commit it.")
        terminal.answer(r"(?s)test_two.*== 7.*== 4.*1\. Yes", key)
        terminal.enter("Go on")
        terminal.wait_for("So be it")

    assert has_committed(client) == is_accepted
    assert accepted_count(client) == int(is_accepted)
