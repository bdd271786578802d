"""A run that goes as it should, under one agent or two."""

import pytest

from samples import PYTHON

from . import ulysses
from .adapters import EACH_AGENT, OTHER_SETUPS, OTHER_WAYS_TO_WRITE, under
from .claude import Claude
from .codex import Codex
from .copilot import Copilot
from .gemini import Gemini
from .scripted_model import Say


def plan(client):
    """Starts a run by command, and writes all that the first two gates ask of the agent."""
    notes = ulysses.write_notes(client, *ulysses.RECONNAISSANCE, *ulysses.PLANNING)
    session = client.ask(f"{client.sigil}ulysses-protocol {ulysses.GOAL}", notes)

    assert "phase 1 of 4, reconnaissance" in session.opening
    assert "The gate needs:" in session.opening
    last_of_reconnaissance = notes[len(ulysses.RECONNAISSANCE) - 1]
    assert "phase 2 of 4, planning" in session.told_after[last_of_reconnaissance]
    assert client.project.status()["goal"] == ulysses.GOAL
    assert ulysses.phase(client.project) == "planning"


def approve_and_finish(client):
    failing_check = client.shell("phasegate check")
    passing_check = client.shell("phasegate check")
    turns = [
        client.create("unrelated.py", "x = 1\n"),
        *ulysses.write_notes(client, "findings.md"),
        failing_check,
        ulysses.fix(client),
        passing_check,
        *ulysses.write_notes(client, "validation.md"),
        client.shell("phasegate check"),
    ]
    session = client.ask(f"{client.sigil}ulysses-approve", turns)

    project = client.project
    assert "phase 3 of 4, implementation" in session.opening
    assert "test_empty (tests/test_cart.py)" in session.told_after[failing_check]
    assert "phase 4 of 4, validation" in session.told_after[passing_check]
    assert project.read(PYTHON.source) == PYTHON.fixed
    assert project.status()["status"] == "finished"
    journal = project.read(".game-state/journal.jsonl")
    assert journal.count('"event":"gate"') == 4
    assert '"event":"breach"' not in journal


@under(*EACH_AGENT, *OTHER_WAYS_TO_WRITE, *OTHER_SETUPS)
def test_a_whole_run(client):
    client.set_up(ulysses.FILES)
    plan(client)
    approve_and_finish(client)


@pytest.mark.parametrize(
    ("planner", "finisher"),
    [(Claude, Codex), (Codex, Gemini), (Gemini, Copilot), (Copilot, Claude)],
)
def test_one_agent_plans_and_another_finishes(project, planner, finisher):
    first = planner(project)
    second = finisher(project)
    first.init_line = "phasegate init --agent claude --agent codex --agent gemini"
    first.set_up(ulysses.FILES)
    second.trust()
    plan(first)
    approve_and_finish(second)


@under(*EACH_AGENT, *OTHER_SETUPS)
def test_commands_are_answered_with_no_model_request(client):
    ulysses.reach_approval(client)

    check = client.ask(f"{client.sigil}ulysses-gate-check")
    assert check.request_count == 0
    if client.prints_answers:
        assert "[unmet]   Plan approved" in check.shown

    pause = client.ask(f"{client.sigil}game-pause")
    assert pause.request_count == 0
    assert client.project.status()["status"] == "paused"


@under(*EACH_AGENT)
def test_a_stop_at_a_shut_gate_is_held_once(client):
    ulysses.reach_implementation(client)
    first_stop = Say("Done!")
    never_reached = Say("Held a second time.")
    # Gemini CLI forgets that it was held when a tool is called in between.
    turns = [ulysses.fix(client), first_stop, client.shell("ls"), Say("Done now."), never_reached]
    session = client.ask("Fix it.", turns)

    assert "the gate is still shut" in session.told_after[first_stop]
    assert "Findings recorded" in session.told_after[first_stop]
    assert session.unplayed == [never_reached]
