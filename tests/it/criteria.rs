//! Each type of criterion, met and unmet.

use crate::sandbox::Sandbox;

/// Writes each content to `notes/x`, and expects the check's exit code and words.
#[track_caller]
fn judged(keys: &str, cases: &[(&str, i32, &str)]) {
    let project = Sandbox::playing_phase(&format!("next = []\n[[phase.criteria]]\n{keys}"));
    for (content, code, saying) in cases {
        project
            .put("notes/x", content)
            .cli("check --fresh")
            .exits(*code, saying);
    }
}

#[test]
fn file_exists() {
    judged(
        "type = 'file_exists'\npath = 'notes/*'",
        &[("\u{feff} \r\n", 1, "blank"), ("text", 0, "")],
    );
}

#[test]
fn file_contains() {
    judged(
        "type = 'file_contains'\npath = 'notes/x'\npattern = '^- .+$'\nmin_occurrences = '2'",
        &[("- a\n", 1, ""), ("- a\r\n- b\r\n", 0, "")],
    );
}

#[test]
fn file_line_count() {
    judged(
        "type = 'file_line_count'\npath = 'notes/x'\nmin_lines = 2\nmax_lines = 3",
        &[("a\n", 1, ""), ("a\nb", 0, ""), ("a\nb\nc\nd\n", 1, "")],
    );
}

#[test]
fn json_valid() {
    let cases = [
        ("{", 1, "line 1"),
        ("{}", 1, "name"),
        ("\u{feff}{\"name\": 1}", 0, ""),
        (&"[".repeat(100_000), 1, ""),
    ];
    judged(
        "type = 'json_valid'\npath = 'notes/x'\nschema = { required = ['name'] }",
        &cases,
    );
}

#[test]
fn command_fails_only_for_a_real_failure() {
    let cases = [
        ("echo FAIL; exit 1", 0, ""),
        ("exit 1", 1, "doesn't match"),
        ("echo FAIL", 1, "has to fail"),
        ("echo FAIL; nosuch", 1, ""),
        ("echo FAIL; kill -9 $$", 1, ""),
    ];
    judged(
        "type = 'command_fails'\ncommand = 'sh notes/x'\npattern = 'FAIL'",
        &cases,
    );
}

#[test]
fn metric_threshold() {
    let cases = [
        ("total 79.9%", 1, "79.9"),
        ("total 80%", 0, ""),
        ("nothing", 1, "printed nothing that matches"),
    ];
    judged(
        "type = 'metric_threshold'\ncommand = 'cat notes/x'\npattern = 'total ([0-9.]+)'\nthreshold = '>= 80'",
        &cases,
    );
}

#[test]
fn test_report() {
    let report = |cases: &str| {
        format!("echo '<testsuite><testcase name=\"a\"/>{cases}</testsuite>' > junit.xml")
    };
    let cases = [
        (&*report("<testcase name=\"b\"/>"), 0, ""),
        ("true", 1, ""),
        (&report("<testcase name=\"b\"><skipped/></testcase>"), 1, ""),
        (
            &(report("<testcase name=\"flaky\"><failure/></testcase>") + "; exit 1"),
            0,
            "",
        ),
        (
            &(report("<testcase name=\"other\"><error/></testcase>") + "; exit 1"),
            1,
            "other",
        ),
    ];
    judged(
        "type = 'test_report'\ncommand = 'sh notes/x'\npath = 'junit.xml'\nmin_tests = 2\nknown_failures = ['flaky']",
        &cases,
    );
}

#[test]
fn any_of() {
    let keys = "type = 'any_of'\ncriteria = [{ type = 'file_contains', path = 'notes/x', pattern = 'waived' }, { type = 'command_success', command = 'sh notes/x' }]";
    judged(
        keys,
        &[("false", 1, ""), ("true", 0, ""), ("false waived", 0, "")],
    );
}

#[test]
fn changes_count_from_the_start_of_a_dirty_tree() {
    let project = Sandbox::new();
    project
        .put("src/lib.rs", "dirty")
        .cli("start refactor --set test=true")
        .ok();
    project.cli("check").ok();
    assert_eq!(project.standings()[..2], ["unmet", "met"]);
    assert_eq!(
        project.put("tests/a.py", "new").standings()[..2],
        ["met", "unmet"]
    );
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let project = Sandbox::playing_phase(
        "[[phase.criteria]]\ntype = 'file_contains'\npath = 'big'\npattern = 'x'",
    );
    fs_err::File::create(project.root.join("big"))
        .and_then(|file| file.set_len(4 << 30))
        .expect("a sparse file");
    project
        .sh("ulimit -v 1000000; phasegate status")
        .exits(0, "limit of 32 MB");
}

#[test]
fn false_turns_a_switch_off_and_is_a_value_for_any_other_var() {
    let criterion = |var: &str| {
        format!("[[phase.criteria]]\ntype = 'manual_approval'\nwhen = {{ {var} = true }}\n")
    };
    let project = Sandbox::playing_phase(&format!(
        "{}{}[vars]\nstrict.default = false",
        criterion("strict"),
        criterion("lint")
    ));
    for (setting, applying) in [("lint=", 0), ("lint=false", 1), ("strict=true", 2)] {
        project.cli(&format!("set {setting}")).ok();
        assert_eq!(project.standings().len(), applying);
    }
}

#[test]
fn only_declared_vars_are_replaced() {
    judged(
        "type = 'command_success'\ncommand = \"echo '{{.Id}}'\"\npattern = '\\.Id'",
        &[("", 0, "")],
    );
}
