"""`phasegate doctor` agrees with the client about whether the hooks run."""

import json

from . import ulysses
from .adapters import EACH_AGENT, under
from .claude import Claude
from .codex import Codex
from .copilot import CopilotAlone
from .gemini import Gemini


def install_without_trust(client):
    client.project.put(ulysses.FILES)
    client.project.sh("git init -q -b main")
    client.install()


def failures(project):
    report = project.sh("phasegate doctor", code=1)
    lines = report.splitlines()
    return [line.removeprefix("[fail] ") for line in lines if line.startswith("[fail]")]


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
    folder = "Codex doesn't trust this folder, so it loads none of its hooks"
    hooks = "Codex doesn't trust 7 of phasegate's 7 hooks, and skips them"
    assert failures(client.project) == [folder, hooks]
    assert not hooks_run(client)

    client.trust_folder()
    assert failures(client.project) == [hooks]
    assert not hooks_run(client)

    client.trust_hooks()
    assert "[fail]" not in client.project.sh("phasegate doctor")
    assert hooks_run(client)

    hooks_file = client.project.read(".codex/hooks.json")
    client.project.put({".codex/hooks.json": hooks_file.replace("7200", "60")})
    assert hooks.replace("7 of", "1 of") in failures(client.project)
    assert not hooks_run(client)


@under(Gemini, CopilotAlone)
def test_an_untrusted_folder_is_found(client):
    install_without_trust(client)
    [failure] = failures(client.project)
    assert failure.endswith("CLI doesn't trust this folder, so it loads none of its hooks")

    client.trust()
    assert "[fail]" not in client.project.sh("phasegate doctor")


@under(Claude)
def test_an_ill_typed_setting_that_drops_the_hooks_is_found(client):
    client.set_up(ulysses.FILES)
    client.project.sh("rm .claude/settings.local.json")
    assert hooks_run(client)

    settings = json.loads(client.project.read(".claude/settings.json"))
    client.project.put({".claude/settings.json": json.dumps({**settings, "model": 4})})
    [failure] = failures(client.project)
    assert failure.endswith("`model` must be a string")
    assert not hooks_run(client)
