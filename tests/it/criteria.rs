//! Each type of criterion, met and unmet.
//!
//! A test plays a game with one criterion, and expects the words that `check` gives for each
//! content.

use crate::sandbox::Sandbox;

/// Writes each content to `notes/x`, and expects the exit code and the words of `check`.
#[track_caller]
fn assert_checks(keys: &str, cases: &[(&str, i32, &str)]) {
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
    assert_checks(
        "type = 'file_exists'\npath = 'notes/*'",
        &[
            ("\u{feff} \r\n", 1, "notes/x is blank"),
            ("text", 0, "notes/x is there"),
        ],
    );
}

#[test]
fn file_contains() {
    assert_checks(
        "type = 'file_contains'\npath = 'notes/x'\npattern = '^- .+$'\nmin_occurrences = '2'",
        &[
            ("- a\n", 1, "has 1 of 2 matches"),
            ("- a\r\n- b\r\n", 0, "has 2 of 2 matches"),
        ],
    );
}

#[test]
fn file_line_count() {
    assert_checks(
        "type = 'file_line_count'\npath = 'notes/x'\nmin_lines = 2\nmax_lines = 3",
        &[
            ("a\n", 1, "has 1 line, and needs at least 2"),
            ("a\nb", 0, "notes/x has 2 lines"),
            ("a\nb\nc\nd\n", 1, "has 4 lines, and may have at most 3"),
        ],
    );
}

#[test]
fn json_valid() {
    let cases = [
        (
            "{",
            1,
            "is not valid JSON: EOF while parsing an object at line 1",
        ),
        (
            "```json\n{}\n```\n",
            1,
            "remove the lines of the Markdown fence",
        ),
        (
            "{\n  // why\n}",
            1,
            "line 2 column 3 (JSON has no comments)",
        ),
        ("{\"name\": NaN}", 1, "(JSON has no NaN or Infinity)"),
        ("{\"name\": “x”}", 1, "this line has curly quotes"),
        ("{}", 1, "\"name\" is a required property"),
        ("\u{feff}{\"name\": 1}", 0, "notes/x fits its schema"),
        (
            &"[".repeat(100_000),
            1,
            "is not valid JSON: recursion limit exceeded",
        ),
    ];
    assert_checks(
        "type = 'json_valid'\npath = 'notes/x'\nschema = { required = ['name'] }",
        &cases,
    );
}

#[test]
fn command_fails_only_for_a_real_failure() {
    let cases = [
        (
            "echo FAIL; exit 1",
            0,
            "fails: `sh notes/x` failed with exit 1",
        ),
        ("exit 1", 1, "doesn't match"),
        ("echo FAIL", 1, "passed, and has to fail"),
        (
            "echo FAIL; nosuch",
            1,
            "could not be run: command not found",
        ),
        ("echo FAIL; kill -9 $$", 1, "was ended by a signal"),
    ];
    assert_checks(
        "type = 'command_fails'\ncommand = 'sh notes/x'\npattern = 'FAIL'",
        &cases,
    );
}

#[test]
fn metric_threshold() {
    let cases = [
        ("total 79.9%", 1, "gave 79.9, and has to give >= 80"),
        ("total 80%", 0, "gave 80, which is >= 80"),
        ("nothing", 1, "printed nothing that matches"),
    ];
    assert_checks(
        "type = 'metric_threshold'\ncommand = 'cat notes/x'\n\
         pattern = 'total ([0-9.]+)'\nthreshold = '>= 80'",
        &cases,
    );
}

#[test]
fn figures_of_parts_need_a_total_or_must_each_hold() {
    let cases = [
        ("a 10\nb 100", 1, "gave 10, 100 and no total"),
        ("a 10\nb 100\ntotal 91", 0, "gave 91, which is >= 80"),
        ("a 85\nb 100", 0, "gave 85, 100, which is >= 80"),
    ];
    assert_checks(
        "type = 'metric_threshold'\ncommand = 'cat notes/x'\n\
         pattern = 'total (\\d+)|^. (?<part>\\d+)'\nthreshold = '>= 80'",
        &cases,
    );
}

#[test]
fn test_report() {
    let report = |cases: &str| {
        format!("echo '<testsuite><testcase name=\"a\"/>{cases}</testsuite>' > junit.xml")
    };
    let cases = [
        (
            &*report("<testcase name=\"b\"/>"),
            0,
            "ran 2 tests, and none failed",
        ),
        ("true", 1, "wrote no new report to junit.xml"),
        (
            &report("<testcase name=\"b\"><skipped/></testcase>"),
            1,
            "ran 1 test, and has to run at least 2",
        ),
        (
            &(report("<testcase name=\"flaky\"><failure/></testcase>") + "; exit 1"),
            0,
            "ran 2 tests, with only 1 known failure",
        ),
        (
            &(report("<testcase name=\"other\"><error/></testcase>") + "; exit 1"),
            1,
            "ran 2 tests, of which 1 failed: other",
        ),
        (
            &report("<testcase name=\"flaky\"><failure>\u{1b}[31mred&#x7;</failure></testcase>")
                .replace("<testsuite>", "<!DOCTYPE testsuite><testsuite>"),
            0,
            "ran 2 tests, with only 1 known failure",
        ),
        (
            &report("<testcase name=\"b\"/><testsuite name=\"cart\"><error/></testsuite>"),
            1,
            "ran 2 tests, of which 1 failed: cart",
        ),
        (
            "echo '<project/>' > junit.xml",
            1,
            "wrote junit.xml, which is not JUnit XML: it has no <testsuite>",
        ),
    ];
    assert_checks(
        "type = 'test_report'\ncommand = 'sh notes/x'\npath = 'junit.xml'\n\
         min_tests = 2\nknown_failures = ['flaky']",
        &cases,
    );
}

#[test]
fn any_of() {
    let keys = "type = 'any_of'\ncriteria = [
        { type = 'file_contains', path = 'notes/x', pattern = 'waived' },
        { type = 'command_success', command = 'sh notes/x' },
    ]";
    assert_checks(
        keys,
        &[
            ("false", 1, "Gate: shut, 0 of 1 met"),
            ("true", 0, "passes: `sh notes/x` passed"),
            ("false waived", 0, "notes/x has 1 of 1 match for /waived/"),
        ],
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
    assert_checks(
        "type = 'command_success'\ncommand = \"echo '{{.Id}}'\"\npattern = '\\.Id'",
        &[("", 0, "`echo '{{.Id}}'` passed")],
    );
}
