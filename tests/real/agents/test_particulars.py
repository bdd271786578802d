"""What only one of the clients does, and the other ways to install."""

from conftest import REPOSITORY
from samples import PYTHON

from . import ulysses
from .adapters import under
from .claude import ClaudeInSandbox
from .codex import Codex
from .copilot import Copilot, CopilotAlone
from .gemini import Gemini
from .scripted_model import Call, Say, ScriptedModel
from .terminal import Terminal

OVERWRITE = "python3 -c \"open('{}', 'w').write('')\""


def breaches(client):
    return [breach["path"] for breach in client.project.status()["breaches"]]


@under(Codex)
def test_a_call_whose_folder_is_outside_the_project_is_still_judged(client):
    ulysses.reach_reconnaissance(client)
    outside = client.project.env["TMPDIR"]
    source = client.absolute(PYTHON.source)
    write = Call("exec_command", {"cmd": f"echo > {source}", "workdir": outside})
    script = Call("exec_command", {"cmd": OVERWRITE.format(source), "workdir": outside})
    session = client.ask("Fix it.", [write, script])

    assert "Write to cart.py is not allowed yet" in session.told_after[write]
    assert breaches(client) == ["cart.py"]


@under(Codex)
def test_what_is_typed_into_a_running_program_is_found_by_the_stop(client):
    ulysses.reach_reconnaissance(client)
    shell = Call("exec_command", {"cmd": "bash --norc", "tty": True})
    python = Call("exec_command", {"cmd": "python3 -iq", "tty": True, "yield_time_ms": 250})
    typing = ["open('cart.py', 'w').close()\n"]

    def type_once(result):
        call = Codex.wait_call(client, result)
        if not (call and typing):
            return None
        call.arguments.update(chars=typing.pop(), yield_time_ms=3000)
        return call

    client.wait_call = type_once
    session = client.ask("Fix it.", [shell, python])

    assert "starts an interactive shell" in session.told_after[shell]
    assert breaches(client) == ["cart.py"]


@under(Codex, ClaudeInSandbox)
def test_a_check_that_the_sandbox_keeps_from_the_state_names_a_way_that_works(client):
    ulysses.reach_implementation(client)
    client.project.put({PYTHON.source: PYTHON.fixed})
    client.project.put({".ulysses-protocol/findings.md": ulysses.note_text("findings.md")})
    check = client.shell("phasegate check")
    told = client.ask("Check it.", [check], folder="tests").told_after[check]
    assert f"Next: ask the person to type {client.sigil}game-gate-check" in told

    client.ask(f"{client.sigil}game-gate-check", folder="tests")
    assert ulysses.phase(client.project) == "validation"


@under(Gemini)
def test_a_path_is_judged_as_the_client_corrects_it(client):
    client.set_up({**ulysses.FILES, "lib/deep.py": "a = 1\n"})
    client.project.sh("phasegate start ulysses 'empty cart'")
    writes = {
        "cart.py": client.create(".ulysses-protocol/%2e%2e/cart.py", ""),
        "lib/deep.py": client.edit("deep.py", "a = 1", "a = 2"),
    }
    note = client.create("@.ulysses-protocol/my%20note.md", "Text.\n")
    session = client.ask("Fix it.", [*writes.values(), note])

    for path, call in writes.items():
        assert f"Write to {path} is not allowed yet" in session.told_after[call]
    changes = client.project.sh("git status --porcelain -uall")
    assert changes == '?? ".ulysses-protocol/my note.md"\n'


@under(Gemini, Copilot)
def test_codexs_skills_do_not_get_in_the_way_of_another_agents_commands(client):
    client.init_line = "phasegate init --agent claude --agent codex --agent gemini"
    ulysses.reach_reconnaissance(client)
    with ScriptedModel(client) as model, Terminal(client, model) as terminal:
        terminal.enter("/game-set stakes=low")
        terminal.wait_until(lambda: client.project.status()["vars"]["stakes"] == "low", "the var")
        terminal.enter("/game-gate-status")
        terminal.wait_for(r"\[unmet\] +Root cause documented")
        screen = terminal.screen().lower()

    assert "conflict" not in screen
    assert "renamed" not in screen
    assert model.request_count == 0


@under(Gemini)
def test_the_brief_is_given_again_after_a_compression(client):
    ulysses.reach_reconnaissance(client)
    first = Say("I have read it.")
    turns = [first, Say("I am back.")]
    with ScriptedModel(client, turns) as model, Terminal(client, model) as terminal:
        terminal.enter("Hello")
        terminal.wait_for("I have read it")
        terminal.enter("/compress")
        log = ".game-state/log.jsonl"
        terminal.wait_until(lambda: "PreCompress" in client.project.read(log), "the hook")
        terminal.wait_for("(?i)compression|compressed|nothing to compress")
        terminal.enter("Go on")
        terminal.wait_for("I am back")
    assert "The gate needs:" in model.told_after[first]


@under(Copilot)
def test_a_command_that_outlasts_its_wait_is_still_watched(client):
    ulysses.reach_reconnaissance(client)
    # The client waits at least 30 seconds, whatever it is told.
    slow = client.shell(f"sleep 35; {OVERWRITE.format('cart.py')}")
    slow.arguments["initial_wait"] = 1
    wait = client.shell("while [ -s cart.py ]; do sleep 0.1; done")
    session = client.ask("Fix it.", [slow, wait, client.shell("python3 -c pass")])

    assert "is still running after" in session.told_after[slow]
    assert "ran in the background, cart.py was changed" in session.last_request


@under(Copilot)
def test_a_raw_path_is_judged_as_the_client_reads_it(client):
    ulysses.reach_implementation(client)
    client.project.sh("mkdir -p ../far/away && ln -s ../far/away link")
    paths = ["~/../.codex/hooks.json", "link/../.codex/hooks.json"]
    client.project.sh("mkdir .codex")
    writes = [Call("create", {"path": path, "file_text": "{}"}) for path in paths]
    session = client.ask("Go on.", writes)

    for write in writes:
        assert "Write to .codex/hooks.json is not allowed" in session.told_after[write]
    assert client.project.sh("ls -A .codex") == ""


@under(Codex, Gemini, CopilotAlone)
def test_an_install_for_the_user_serves_a_project_with_no_files_of_ours(client):
    client.init_line += " --user"
    client.set_up(ulysses.FILES)
    write = client.create("early.py", "x = 1\n")
    session = client.ask(f"{client.sigil}ulysses-protocol {ulysses.GOAL}", [write])

    assert "Write to early.py is not allowed yet" in session.told_after[write]
    assert "[fail]" not in client.project.sh("phasegate doctor")
    assert client.project.sh("git status --porcelain") == ""


def plugin_line(client, install):
    # The client copies the whole folder, so it gets only the plugin's own files.
    parts = " ".join(f"'{REPOSITORY / name}'" for name in (".claude-plugin", "commands", "hooks"))
    return (
        f"mkdir ../plugin && cp -R {parts} ../plugin"
        f' && {client.program} plugin marketplace add "$(dirname "$PWD")/plugin"'
        f" && {client.program} plugin {install} phasegate@phasegate"
    )


@under(Copilot)
def test_the_plugin_serves_copilot(client):
    client.init_line = plugin_line(client, "install")
    client.set_up(ulysses.FILES)
    write = client.create("early.py", "x = 1\n")
    session = client.ask(f"/ulysses-protocol {ulysses.GOAL}", [write])

    assert "phase 1 of 4, reconnaissance" in session.opening
    assert "Write to early.py is not allowed yet" in session.told_after[write]


@under(Codex)
def test_the_plugin_serves_codex_once_a_person_has_trusted_its_hooks(client):
    client.init_line = plugin_line(client, "add")
    client.trust = client.trust_folder
    client.set_up(ulysses.FILES)
    write = client.create("early.py", "x = 1\n")
    turns = [write, Say("I was refused.")]
    with ScriptedModel(client, turns) as model, Terminal(client, model) as terminal:
        terminal.wait_for("2. Trust all and continue")
        terminal.press("Down", "Enter")
        terminal.enter(f"$ulysses-protocol {ulysses.GOAL}")
        terminal.wait_for("I was refused")

    assert "phase 1 of 4, reconnaissance" in model.main.opening
    assert "Write to early.py is not allowed yet" in model.told_after[write]
