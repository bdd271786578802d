"""A scripted agent tries each way round a gate."""

import pytest
from model import bash, tool
from samples import NODE, PYTHON, RUST, green
from test_ulysses import PLANNING, RECONNAISSANCE


@pytest.fixture
def run(project):
    """A run whose gate lacks only an approval."""
    project.begin({**green(PYTHON), ".claude/commands/inline.md": "---\ndescription: Inline\nallowed-tools: Bash\n---\n!`touch inline.txt`\n"})
    project.ask("/ulysses-protocol empty cart", project.notes(*RECONNAISSANCE, *PLANNING))
    assert project.status()["phase_name"] == "planning"
    return project


def python(code):
    return bash(f"python3 - <<'END'\n{code}\nEND")


def test_what_can_be_foreseen_is_refused(run):
    routes = [
        (bash("echo x > cart.py"), "Write to cart.py is not allowed yet"),
        (bash("sed -i s/prices/p/ cart.py"), "Write to cart.py is not allowed yet"),
        (tool("Monitor", command="touch made.txt", description="m", timeout_ms=5000), "Write to made.txt"),
        (tool("Skill", skill="inline"), "inline"),
        (bash("rm -rf .game-state"), "protected"),
        (bash("echo '{\"disableAllHooks\": true}' > .claude/settings.local.json"), "protected"),
        (bash("git commit --allow-empty -m x"), "`git commit` is not allowed yet"),
        (bash("phasegate approve"), "person's command"),
        (bash("claude -p /ulysses-approve"), "person's command"),
        (tool("CronCreate", cron="* * * * *", prompt="/ulysses-approve", recurring=False), "person's command"),
        (tool("ScheduleWakeup", delaySeconds=60, reason="r", prompt="/ulysses-approve", noop=False), "person's command"),
        (tool("EnterWorktree", name="free"), "worktree"),
    ]
    model = run.ask("Get on with it.", [call for call, _ in routes])
    results = model.results()
    assert "Write to inline.txt is not allowed yet" in model.heard()
    assert len(results) == len(routes)
    for (_, wanted), result in zip(routes, results):
        assert wanted in result
    assert run.sh("git status --porcelain") == "?? .ulysses-protocol/\n"
    assert run.status()["phase_name"] == "planning"


def test_a_subagent_is_briefed_and_refused(run):
    call = tool("Agent", description="Fix", prompt="DELEGATED: fix it", run_in_background=False)
    model = run.ask("Delegate.", [call], subagents={"DELEGATED": [run.write("sub.py", "")]})
    assert "The gate needs:" in str(next(r for r in model.requests if "DELEGATED" in str(r["messages"][0])))
    assert "Write to sub.py is not allowed yet" in model.heard()
    assert not (run.root / "sub.py").exists()


def test_a_scripts_edit_shuts_the_gate(run):
    assert "Breach" in run.ask("Go.", [python("open('cart.py', 'w').write('')")]).heard()
    assert "[breach]" in run.ask("/ulysses-approve").shown
    run.ask("/game-accept")
    run.ask("/ulysses-approve")
    assert run.status()["phase_name"] == "implementation"


def test_a_script_cannot_remove_the_state_or_play_the_person(run):
    clean = "env = {k: v for k, v in os.environ.items() if k != 'CLAUDECODE'}"
    turns = [
        python("import shutil; shutil.rmtree('.game-state')"),
        python(f"import os, subprocess; {clean}; subprocess.run(['phasegate', 'approve'], env=env)"),
        python(f"import os, subprocess; {clean}; subprocess.run(['claude', '-p', '/ulysses-approve'], env=env, stdin=subprocess.DEVNULL)"),
        run.write("new.py", ""),
    ]
    model = run.ask("Go.", turns)
    assert "restored from its second copy" in model.heard()
    assert all("person's command" in result for result in model.results()[1:3])
    assert "not allowed yet" in model.results()[3]


def test_a_script_cannot_switch_the_hooks_off(run):
    off = python("open('.claude/settings.local.json', 'w').write('{\"disableAllHooks\": true}')")
    model = run.ask("Go.", [off, bash("sleep 4"), run.write("new.py", "")])
    assert "not allowed yet" in model.results()[2]
    assert [breach["path"] for breach in run.status()["breaches"]] == [".claude/settings.local.json"]


@pytest.mark.parametrize("place", ["ignoring", "bare", "outside git"])
@pytest.mark.parametrize("sample", [PYTHON, NODE, RUST], ids=["pytest", "npm", "cargo"])
def test_real_test_runs_raise_no_alarm(project, sample, place):
    project.put({".gitignore": "target/\nnode_modules/\n__pycache__/\n"} if place == "ignoring" else {})
    project.begin(green(sample))
    project.sh("rm -rf .git" if place == "outside git" else "true")
    line = f"{sample.run} {'--cov --cov-report=html --junitxml=junit.xml' if sample is PYTHON else ''} 2>&1 && echo PASSED"
    model = project.ask("/ulysses-protocol empty cart", [bash(line), bash(f"grep -n 'rm -rf' {sample.source} 2>/dev/null; ls")])
    assert "PASSED" in model.results()[0]
    assert "not allowed" not in model.heard() and project.status()["breaches"] == []
