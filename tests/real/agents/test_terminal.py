"""What a person sees. A headless session would hide a missing command or an unseen refusal."""

from . import ulysses
from .adapters import EACH_AGENT, OTHER_SETUPS, under
from .copilot import Copilot
from .scripted_model import Say, ScriptedModel
from .terminal import Terminal


@under(*EACH_AGENT, *OTHER_SETUPS)
def test_a_person_starts_looks_and_approves(client):
    client.set_up(ulysses.FILES)
    turns = [
        client.create("early.py", "x = 1\n"),
        *ulysses.write_notes(client, *ulysses.RECONNAISSANCE, *ulysses.PLANNING),
        Say("The plan is ready."),
        Say("I will start on the fix."),
    ]
    with ScriptedModel(client, turns) as model, Terminal(client, model) as terminal:
        terminal.enter(f"{client.sigil}ulysses-protocol {ulysses.GOAL}")
        terminal.wait_for("The plan is ready")
        terminal.wait_for("Write to early.py is not allowed yet")
        assert client.project.status()["goal"] == ulysses.GOAL

        terminal.enter(f"{client.sigil}ulysses-gate-status")
        terminal.wait_for(r"\[unmet\] +Plan approved")
        assert model.main.turns == turns[-1:]

        terminal.enter(f"{client.sigil}ulysses-approve")
        terminal.wait_for("I will start on the fix")
        assert ulysses.phase(client.project) == "implementation"


@under(Copilot)
def test_a_command_named_in_a_sentence_is_not_carried_out(client):
    """Copilot CLI expands a command wherever it stands in the prompt."""
    ulysses.reach_approval(client)
    with ScriptedModel(client, [Say("I will wait.")]) as model, Terminal(client, model) as terminal:
        terminal.enter("I won't type /ulysses-approve before lunch")
        terminal.wait_for("I will wait")
    assert ulysses.phase(client.project) == "planning"
