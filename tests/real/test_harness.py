"""Rules, commands and the budget, with no run."""

import re

from conftest import REPOSITORY
from model import bash

SEVERITIES = ("strict", "block", "warn", "nudge", "info", "diagnostic")


def test_each_severity_looks_different_to_the_model(project):
    rule = "[[rule]]\nid = '{0}'\nfiles = ['*.ts']\npattern = 'is_{0}'\nseverity = '{0}'\nmessage = 'Said by {0}.'\nfix = 'ok'\n"
    project.begin({"phasegate.toml": "".join(map(rule.format, SEVERITIES))})
    turns = [project.write(f"{severity}.ts", f"is_{severity}\n") for severity in SEVERITIES]
    heard = project.ask("Write them.", [*turns, bash("echo is_block > shell.ts"), bash("echo is_block > failed.ts; false")]).heard()
    assert sorted(path.stem for path in project.root.glob("*.ts")) == ["diagnostic", "failed", "info", "nudge", "shell", "warn"]
    assert "[STRICT] strict.ts:1: Said by strict." in heard and "[nudge] nudge.ts:1: Said by nudge." in heard
    assert "\nblock.ts:1: Said by block." in heard and "\nwarn.ts:1: Said by warn." in heard
    assert "Said by info" not in heard and '"newText":"ok"' in heard
    assert "shell.ts:1: Said by block." in heard and "failed.ts:1: Said by block." in heard


def test_own_commands_and_the_budget_make_no_request(project):
    project.begin({"phasegate.toml": "[budget]\nthreshold = 10\n[[command]]\nname = 'say'\nrun = 'printf \"<%s>\" \"$@\"'\n"})
    model = project.ask("Write.", [project.write("a.txt", "line\n" * 8), bash("seq 5 > b.txt"), project.write("c.txt", "x")])
    assert "passed 70%" in model.heard() and "budget is spent" in model.results()[2]
    for prompt, wanted in [
        ("/say $(id) it's", "<$(id)><it's>"),
        ("/bumper-view stat", "a.txt"),
        ("/bumper-reset", "Baseline reset. Score: 0/10"),
        ("/game-stats", "P95"),
    ]:
        model = project.ask(prompt)
        assert model.hits == 0 and wanted in model.shown


def test_a_carried_hook_runs_and_doctor_is_content(project):
    project.put({"skill-manifest.json": '{"hooks": {"PostToolUse": {"Write": ["mark.sh"]}}}', ".claude/hooks/mark.sh": "#!/bin/sh\ntouch marked\n"})
    project.sh("chmod +x .claude/hooks/mark.sh && phasegate init --from skill-manifest.json")
    project.ask("Write.", [project.write("a.txt", "x")])
    assert (project.root / "marked").exists()
    assert "[warn]" not in project.sh("phasegate doctor")


def test_the_ast_grep_rule_in_the_docs(project):
    page = (REPOSITORY / "docs/manifest.md").read_text()
    rule, script = re.search(r'```toml\n(\[\[rule]]\nid = "no-await-in-loop".*?)```\s*```sh\n(.*?)```', page, re.DOTALL).groups()
    project.begin({"phasegate.toml": rule, ".claude/hooks/await-in-loop.sh": script})
    project.sh("chmod +x .claude/hooks/*.sh")
    turns = [project.write("slow.ts", "for (const x of xs) {\n  await f(x);\n}\n"), project.write("fine.ts", "await f();\n")]
    assert "await them together" in project.ask("Write.", turns).results()[0]
    assert [path.name for path in project.root.glob("*.ts")] == ["fine.ts"]
