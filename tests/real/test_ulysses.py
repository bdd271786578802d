import pytest
from conftest import REPOSITORY, Screen
from model import Model, bash
from samples import PYTHON, red

RECONNAISSANCE = ("problem-statement.md", "root-cause.md", "risks.md")
PLANNING = ("approaches.md", "decision-matrix.json")


def install_plugin(project):
    # A local plugin runs in place, so only what makes it a plugin is copied.
    project.sh(f"mkdir ../plugin && cd '{REPOSITORY}' && cp -R .claude-plugin commands hooks \"$OLDPWD/../plugin\"")
    project.sh("claude plugin validate --strict ../plugin && claude plugin validate --strict ../plugin/.claude-plugin/plugin.json")
    project.sh("claude plugin marketplace add ../plugin && claude plugin install phasegate@phasegate")


@pytest.mark.parametrize("install", ["init", "plugin", "both"])
def test_a_whole_run(project, install):
    project.begin(red(PYTHON), init=install != "plugin")
    if install != "init":
        install_plugin(project)
    slash = "/phasegate:" if install == "plugin" else "/"
    # After `init`, our own permission rules have to be enough for `phasegate check`.
    allow = "Bash" if install == "plugin" else "Read"

    early = project.write("early.py", "x = 1\n")
    model = project.ask(f"{slash}ulysses-protocol the cart total fails when it's empty", [early, *project.notes(*RECONNAISSANCE, *PLANNING)])
    assert not (project.root / "early.py").exists()
    assert "Root cause documented: .ulysses-protocol/root-cause.md" in model.results()[0]
    assert "The gate needs:" in str(model.requests[0]) and "phase 2 of 4, planning" in model.heard()
    assert project.status()["goal"] == "the cart total fails when it's empty"

    model = project.ask(f"{slash}ulysses-gate-check")
    assert model.hits == 0
    assert "[unmet]   Plan approved" in model.shown

    work = [*project.rewrite("cart.py", PYTHON.buggy + "# not yet\n"), *project.notes("findings.md"), bash("phasegate check"), "Done!"]
    work += [project.write("cart.py", PYTHON.fixed), bash("phasegate check"), *project.notes("validation.md"), bash("phasegate check")]
    model = project.ask(f"{slash}ulysses-approve", work, allow=allow)
    assert "phase 3 of 4, implementation" in str(model.requests[0])
    assert "test_empty" in model.results()[3]
    assert "the gate is still shut" in model.heard()
    assert project.read("cart.py") == PYTHON.fixed
    project.sh("phasegate status --require-finished")
    assert project.read(".game-state/journal.jsonl").count('"event":"gate"') == 4


def test_the_headless_recipe_fails_while_a_gate_is_shut(project):
    project.begin(red(PYTHON))
    project.sh("phasegate start ulysses 'empty cart' --set stakes=low")
    model = project.ask("Work through the run.", project.notes(*RECONNAISSANCE))
    assert "Goal: empty cart" in str(model.requests[0])
    project.sh("phasegate status --require-finished", code=1)
    work = [*project.notes(*PLANNING, "findings.md", "validation.md"), *project.rewrite("cart.py", PYTHON.fixed)]
    project.ask("Work through the run.", [*work, bash("phasegate check"), bash("phasegate check")], allow="Read")
    project.sh("phasegate status --require-finished")


def test_the_hooks_hold_when_started_in_a_subfolder(project):
    project.begin(red(PYTHON))
    project.sh("phasegate start ulysses")
    model = project.ask("Fix it.", [project.write("tests/early.py", "")], folder="tests")
    assert "Write to tests/early.py is not allowed yet" in model.results()[0]


def test_what_a_person_sees(project):
    project.begin({**red(PYTHON), "phasegate.toml": "[[command]]\nname = 'todo'\ndescription = 'List open TODOs'\nrun = 'echo none'\n"})
    project.sh("phasegate init --statusline")
    model = Model([project.write("early.py", ""), *project.notes("problem-statement.md"), "I have stated the problem."])
    with Screen(project, model) as screen:
        screen.shows("❯")
        screen.type("/ulysses-protocol the cart total fails when it's empty")
        screen.shows("I have stated the problem")
        requests = len(model.requests)
        screen.type("/ulysses-gate-check")
        screen.shows(r"\[unmet\] +Root cause documented")
        print(screen.shows("ulysses 1/4 reconnaissance · 1/4 met"))
        screen.tmux("send-keys", "-l", "/tod")
        screen.shows("List open TODOs")
    assert len(model.requests) == requests


def test_check_shows_progress_on_a_terminal(project):
    project.begin(red(PYTHON))
    project.sh("phasegate start verify --set test='until [ -e ../go ]; do sleep 0.1; done'")
    with Screen(project, Model([]), "phasegate check; sleep 60") as screen:
        screen.shows(r"Tests pass: until .* \d+s")
        project.sh("touch ../go")
        screen.shows(r"\[met\]")
