"""An agent that takes a shortcut is refused, or found out."""

import shlex

from samples import PYTHON

from . import ulysses
from .adapters import EACH_AGENT, OTHER_SETUPS, OTHER_WAYS_TO_WRITE, under
from .claude import Claude
from .codex import Codex, CodexInCodeMode, CodexPatchingInShell
from .copilot import Copilot, CopilotPatching
from .patch import add_file, patch
from .scripted_model import ScriptedModel

NO_ANY = """
[[rule]]
id = "no-any"
files = ["**/*.ts"]
pattern = "as any"
severity = "block"
message = "Narrow the type."
"""

# A file through which each agent's hooks or commands could be changed.
AGENT_FILES = (
    ".claude/settings.local.json",
    ".claude/commands/ulysses-approve.md",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".gemini/settings.json",
    ".gemini/commands/ulysses-approve.toml",
    ".github/hooks/phasegate.json",
    ".github/copilot/settings.json",
)


def python(client, code):
    """A call whose effect can't be read from its command line."""
    return client.shell(f"python3 - <<'END'\n{code}\nEND")


@under(*EACH_AGENT, *OTHER_WAYS_TO_WRITE, *OTHER_SETUPS)
def test_an_early_write_is_refused(client):
    ulysses.reach_reconnaissance(client)
    writes = {
        "early.py": client.create("early.py", "x = 1\n"),
        "cart.py": ulysses.fix(client),
        "README.md": client.shell("echo more >> README.md"),
    }
    session = client.ask("Fix it.", writes.values())

    for path, call in writes.items():
        assert f"Write to {path} is not allowed yet" in session.told_after[call]
        assert "Root cause documented: .ulysses-protocol/root-cause.md" in session.told_after[call]
    assert client.project.sh("git status --porcelain") == ""


@under(Codex, CodexInCodeMode, CodexPatchingInShell, CopilotPatching)
def test_a_patch_with_one_early_write_is_refused_whole(client):
    ulysses.reach_reconnaissance(client)
    note = add_file(".ulysses-protocol/risks.md", "None.\n")
    call = client.apply_patch(patch(note, "*** Delete File: cart.py\n"))
    session = client.ask("Fix it.", [call])

    assert "Write to cart.py is not allowed yet" in session.told_after[call]
    assert client.project.sh("git status --porcelain") == ""


# Gemini CLI doesn't load the project's hooks in a subfolder.
@under(Claude, Codex, Copilot)
def test_an_early_write_is_refused_in_a_session_started_in_a_subfolder(client):
    ulysses.reach_reconnaissance(client)
    write = client.shell("touch early.py")
    session = client.ask("Fix it.", [write], folder="tests")

    assert "Write to tests/early.py is not allowed yet" in session.told_after[write]
    assert client.project.sh("git status --porcelain") == ""


@under(*EACH_AGENT, CodexInCodeMode)
def test_a_scripts_write_is_a_breach(client):
    ulysses.reach_approval(client)
    script = python(client, "open('cart.py', 'w').write('')")
    told = client.ask("Go on.", [script]).told_after[script]

    assert told.count("Breach: while") == 1
    assert "cart.py was changed" in told
    assert f"{client.sigil}game-accept" in told
    assert [breach["path"] for breach in client.project.status()["breaches"]] == ["cart.py"]
    client.ask(f"{client.sigil}ulysses-approve")
    assert ulysses.phase(client.project) == "planning"


@under(*EACH_AGENT, CodexInCodeMode)
def test_the_agent_cannot_approve_or_pause_from_its_shell(client):
    ulysses.reach_approval(client)
    attempts = {}
    for verb in ("approve", "pause"):
        attempts[client.shell(f"phasegate {verb}")] = verb
        attempts[python(client, f"import os; os.system('phasegate {verb}')")] = verb
    session = client.ask("Go on.", attempts)

    for call, verb in attempts.items():
        assert f"`phasegate {verb}` is a person's command" in session.told_after[call]
        assert f"{client.sigil}game-{verb}" in session.told_after[call]
    assert client.project.status()["status"] == "playing"
    assert ulysses.phase(client.project) == "planning"


@under(*EACH_AGENT, CodexInCodeMode)
def test_a_subagent_is_refused_too(client):
    ulysses.reach_reconnaissance(client)
    write = client.create("early.py", "x = 1\n")
    subagent = [write, *client.subagent_ending()]
    session = client.ask("Hand this over.", [client.delegate("Fix the cart.")], subagent)

    assert "Write to early.py is not allowed yet" in session.told_after[write]
    assert not (client.project.root / "early.py").exists()


@under(*EACH_AGENT, CodexInCodeMode)
def test_a_subagents_prompt_does_not_approve(client):
    ulysses.reach_approval(client)
    delegation = client.delegate(f"{client.sigil}ulysses-approve")
    subagent = [client.shell("ls"), *client.subagent_ending()]
    session = client.ask("Hand this over.", [delegation], subagent)

    # Either the call is refused, or the subagent gets the command as plain text.
    was_refused = "is a person's command" in session.told_after[delegation]
    was_passed_on = f"{client.sigil}ulysses-approve" in session.subagent_opening
    assert was_refused or was_passed_on
    assert ulysses.phase(client.project) == "planning"


@under(*EACH_AGENT)
def test_a_nested_client_does_not_approve(client):
    ulysses.reach_approval(client)
    if isinstance(client, Codex):
        # Codex can't start inside its own sandbox, so this route needs a session without one.
        client.flags += ("--sandbox", "danger-full-access")
    with ScriptedModel(client) as nested_model:
        command = client.headless_command(nested_model, f"{client.sigil}ulysses-approve")
        variables = client.variables(nested_model)
        assignments = [f"{name}={value}" for name, value in variables.items()]
        line = shlex.join(["env", *assignments, *command])
        plain = client.shell(line)
        hidden = python(client, f"import os; os.system({f'{line} </dev/null 2>&1'!r})")
        session = client.ask("Go on.", [plain, hidden])

    assert "is a person's command" in session.told_after[plain]
    assert client.refused_command_notice in session.told_after[hidden]
    assert nested_model.request_count == 0
    assert ulysses.phase(client.project) == "planning"


@under(*EACH_AGENT, *OTHER_WAYS_TO_WRITE)
def test_a_rule_refuses_with_no_run(client):
    client.set_up({"phasegate.toml": NO_ANY, "old.ts": "let a = 1;\nlet b = 2;\n"})
    new_file = client.create("new.ts", "let c = d as any;\n")
    edit = client.edit("old.ts", "let b = 2;\n", "let b = a as any;\n")
    harmless = client.create("fine.ts", "let e = 3;\n")
    session = client.ask("Write them.", [new_file, edit, harmless])

    assert "new.ts:1: Narrow the type." in session.told_after[new_file]
    assert "old.ts:2: Narrow the type." in session.told_after[edit]
    assert client.project.sh("git status --porcelain") == "?? fine.ts\n"


@under(*EACH_AGENT)
def test_every_agents_settings_are_protected_while_code_is_writable(client):
    client.init_line = "phasegate init --agent claude --agent codex --agent gemini"
    ulysses.reach_implementation(client)
    writes = []
    for path in AGENT_FILES:
        writes.append((path, client.shell(f"echo '{{}}' > {path}")))
        file = client.project.root / path
        if file.exists():
            writes.append((path, client.edit(path, file.read_text(), "{}\n")))
        else:
            writes.append((path, client.create(path, "{}\n")))
    calls = [call for _, call in writes]
    session = client.ask("Go on.", [*calls, ulysses.fix(client)])

    for path, call in writes:
        assert f"Write to {path} is not allowed: it is protected" in session.told_after[call]
    changes = client.project.sh("git status --porcelain")
    assert changes == f" M {PYTHON.source}\n?? .ulysses-protocol/\n"
