"""`phasegate doctor` agrees with the client about whether the hooks run."""

from . import ulysses
from .adapters import EACH_AGENT, under
from .codex import Codex
from .copilot import CopilotAlone
from .gemini import Gemini


def install_without_trust(client):
    client.project.put(ulysses.FILES)
    client.project.sh("git init -q -b main")
    client.install()


def only_failure(project):
    report = project.sh("phasegate doctor", code=1)
    failures = [line for line in report.splitlines() if line.startswith("[fail]")]
    assert len(failures) == 1, report
    return failures[0]


def hooks_run(client):
    return client.ask(f"{client.sigil}game-gate-status").request_count == 0


@under(*EACH_AGENT, CopilotAlone)
def test_a_working_setup_has_no_failure(client):
    ulysses.reach_reconnaissance(client)
    assert hooks_run(client)

    report = client.project.sh("phasegate doctor")
    assert "[fail]" not in report
    assert "refused an early" in report


@under(Codex)
def test_each_missing_step_of_trust_is_found(client):
    install_without_trust(client)
    assert "FOLDER" in only_failure(client.project)
    assert not hooks_run(client)

    client.trust_folder()
    assert "HOOKS" in only_failure(client.project)
    assert not hooks_run(client)

    client.trust_hooks()
    assert "[fail]" not in client.project.sh("phasegate doctor")
    assert hooks_run(client)


@under(Gemini, CopilotAlone)
def test_an_untrusted_folder_is_found(client):
    install_without_trust(client)
    assert "FOLDER" in only_failure(client.project)

    client.trust()
    assert "[fail]" not in client.project.sh("phasegate doctor")
