"""The steps of a Ulysses run on the Python sample, whose cart fails when it is empty."""

from conftest import note_text
from samples import PYTHON, red

FILES = red(PYTHON)
GOAL = "the cart total fails when it's empty"
RECONNAISSANCE = ("problem-statement.md", "root-cause.md", "risks.md")
PLANNING = ("approaches.md", "decision-matrix.json")


def write_notes(client, *names):
    return [client.create(f".ulysses-protocol/{name}", note_text(name)) for name in names]


def fix(client):
    return client.edit(PYTHON.source, PYTHON.buggy, PYTHON.fixed)


def reach_reconnaissance(client):
    client.set_up(FILES)
    client.project.sh("phasegate start ulysses 'empty cart'")


def reach_approval(client):
    """Leaves a run whose gate lacks only a person's approval of the plan."""
    reach_reconnaissance(client)
    for name in RECONNAISSANCE + PLANNING:
        client.project.put({f".ulysses-protocol/{name}": note_text(name)})
    client.project.sh("phasegate check")
    assert phase(client.project) == "planning"


def reach_implementation(client):
    reach_approval(client)
    client.project.sh("phasegate approve")
    assert phase(client.project) == "implementation"


def phase(project):
    return project.status()["phase_name"]
