"""What is different on macOS: names, /tmp as a symlink, BSD's options, and having no /proc."""

import pytest


@pytest.fixture(scope="module")
def system(macos):
    return macos


def spelled(template, project):
    return template.format(
        root=project.path,
        upper=project.path.upper().replace("/PRIVATE/TMP", "/private/tmp"),
        decomposed=project.path.replace("\u00e9", "e\u0301"),
        linked=project.path.removeprefix("/private"),
    )


@pytest.mark.parametrize(
    ("template", "name"),
    [
        ("{root}/SRC/App.py", "src/app.py"),
        ("{upper}/src/new.py", "src/new.py"),
        ("{root}/tests/FROZEN/new.py", "tests/frozen/new.py"),
        ("{decomposed}/src/new.py", "src/new.py"),
        ("{linked}/src/new.py", "src/new.py"),
    ],
)
def test_a_file_is_refused_by_any_of_its_names(playing, template, name):
    assert f"Write to {name} is not allowed" in playing.refusal_of_write(spelled(template, playing))


@pytest.mark.parametrize(
    "template",
    ["{upper}/TESTS/new.py", "{linked}/tests/new.py", "caf\u00e9/new.txt", "CAFE\u0301/menu.txt"],
)
def test_what_may_be_written_passes(playing, template):
    assert playing.refusal_of_write(spelled(template, playing)) == ""


@pytest.mark.parametrize("name", [".GAME-STATE/state.json", "PhaseGate.toml", ".Git/config"])
def test_protected_files_are_known_in_any_case(playing, name):
    assert "protected" in playing.refusal_of_write(name)


@pytest.mark.parametrize("template", ["{upper}", "{decomposed}", "{linked}"])
def test_the_session_may_spell_its_folder_differently(playing, template):
    cwd = spelled(template, playing)
    assert "Write to src/new.py" in playing.refusal_of_write(f"{playing.path}/src/new.py", cwd=cwd)


@pytest.mark.parametrize(
    ("line", "saying"),
    [
        ("rm tests/FROZEN/Test_Old.py", "tests/frozen/test_old.py"),
        ("sed -i '' s/a/b/ src/app.py", "src/app.py"),
        ("sed -E -i '' -e s/a/b/ src/app.py", "src/app.py"),
        ("sed -I .old s/a/b/ src/app.py", "src/app.py"),
        ("echo tests/test_app.py | xargs -J % cp % src", "src/test_app.py"),
        ("find -E src -regex '.*py' -delete", "find -delete"),
        ("base64 -i tests/test_app.py -o src/new.py", "src/new.py"),
        ("arch -x86_64 rm src/app.py", "src/app.py"),
        ("script -q /dev/null git push", "git push"),
        ("xcrun git push", "git push"),
    ],
)
def test_a_line_is_refused(playing, line, saying):
    assert saying in playing.refusal_of_line(line)


@pytest.mark.parametrize(
    "line",
    [
        "sed -i '' s/a/b/ tests/test_app.py",
        "sed -i .old s/a/b/ tests/test_app.py",
        "stat -f %z src/app.py",
        'cd "$TMPDIR"; touch a',
        'cd "$(mktemp -d -t probe)"; touch a',
        'echo x > "/tmp/$name"',
        'echo x > "/var/folders/ab/cd/T/$name"',
    ],
)
def test_a_line_passes(playing, line):
    assert playing.refusal_of_line(line) == ""


def test_a_change_under_another_spelling_is_found_and_undone(project):
    project.put("src/re\u0301sume\u0301.py", "old\n")
    project.play()
    with project.running("python3 fix.py") as replies:
        project.put("SRC/R\u00c9SUM\u00c9.PY", "new\n")
    assert "Breach" in replies[0]
    project.cli("undo")
    assert project.read("src/r\u00e9sum\u00e9.py") == "old\n"
    assert len(list((project.folder / "src").iterdir())) == 2


def test_a_gate_opens_when_its_command_passes(project):
    project.put("src/app.py", "fixed\n")
    project.play().cli("check")
    assert project.status()["phase_name"] == "two"


@pytest.mark.parametrize(
    "variables",
    [
        {"CLAUDECODE": "1"},
        {"CODEX_THREAD_ID": "any"},
        # A script has taken the marker away, and left the session's id.
        {"AI_AGENT": "claude-code_agent", "CLAUDE_CODE_SESSION_ID": "one"},
        {"CODEX_SESSION_ID": "one"},
    ],
)
def test_the_agents_shell_is_known_by_its_environment(playing, variables):
    playing.event("SessionStart", source="startup")
    assert "person" in playing.cli("skip", "because", code=2, **variables)
    assert playing.status()["phase_name"] == "one"
