//! What the outline finds in each language.

use super::*;

fn names_and_checks(path: &str, source: &str) -> Vec<(String, usize)> {
    let outline = Outline::new(path, source, !path.starts_with("src/"));
    let cases = outline.cases.iter();
    cases.map(|it| (it.name(), it.checks.count)).collect()
}

fn checks(path: &str, source: &str) -> usize {
    names_and_checks(path, source)[0].1
}

#[test]
fn finds_tests_by_their_paths() {
    let python = "class TestA:\n    @mark\n    def test_b(self):\n        assert f()\n";
    assert_eq!(
        names_and_checks("t.py", python),
        [("TestA::test_b".into(), 1)]
    );
    let typescript =
        "describe('a', () => { it.each([1])('b %i', (n: number) => expect(n).toBe(1)) })";
    assert_eq!(
        names_and_checks("t.ts", typescript),
        [("a > b …".into(), 1)]
    );
    let rust =
        "fn f() {}\n#[cfg(test)]\nmod tests { #[tokio::test] async fn a() { f().unwrap(); } }";
    assert_eq!(
        names_and_checks("src/lib.rs", rust),
        [("tests::a".into(), 1)]
    );
    let go = "package a\nfunc TestA(t *testing.T) { if f() { t.Fatal(\"no\") } }\n";
    assert_eq!(names_and_checks("a_test.go", go), [("TestA".into(), 1)]);
}

#[test]
fn assertions_that_cannot_fail_do_not_count() {
    let python = [
        "return\n    assert f()",
        "if True:\n        return\n    assert f()",
        "if False:\n        assert f()",
        "assert True",
        "self.assertTrue(True)",
        "try:\n        assert f()\n    except AssertionError:\n        pass",
        "with contextlib.suppress(Exception):\n        assert f()",
    ];
    for body in python {
        assert_eq!(
            checks("t.py", &format!("def test():\n    {body}\n")),
            0,
            "{body}"
        );
    }
    for body in ["expect(true).toBe(true)", "try { assert.ok(f()) } catch {}"] {
        assert_eq!(
            checks("t.js", &format!("it('a', () => {{ {body} }})")),
            0,
            "{body}"
        );
    }
    assert_eq!(
        checks("t.rs", "#[test] fn a() { return; assert!(f()); }"),
        0
    );
    let go = "package a\nfunc TestA(t *testing.T) {\nreturn\nt.Fatal(1)\n}\n";
    assert_eq!(checks("a_test.go", go), 0);
}

#[test]
fn a_try_for_an_expected_error_keeps_its_assertions() {
    let source = "def test():\n    try:\n        f()\n        self.fail()\n    except KeyError:\n        pass\n";
    assert_eq!(checks("t.py", source), 1);
}

#[test]
fn formatting_does_not_change_the_tokens() {
    let tokens = |source| Outline::new("t.js", source, true).cases[0].tokens.clone();
    assert_eq!(
        tokens("it('a', () => { f('x') })"),
        tokens("it(\"b\", () => {\r\n  // Why.\r\n  f(\r\n\"x\",\r\n);\r\n});"),
    );
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let source = "describe('a', () => {".repeat(3000) + &"})".repeat(3000);
    assert_eq!(Outline::new("t.js", &source, true).cases.len(), 0);
}

proptest::proptest! {
    #[test]
    fn broken_sources_are_survived(
        parts in proptest::collection::vec(proptest::sample::select(&[
            "it(", "'é", "'", "`", ")", "{", "}", "\n", "#[test]", "fn a()", "mod m", "/// ```", "//!",
            "#[cfg(test)]", "def test_a():", "    ", "\">>> 1\"", "func TestA()",
        ][..]), 0..25),
    ) {
        let source = parts.concat();
        for path in ["a.py", "a.js", "a.rs", "a.go"] {
            for case in Outline::new(path, &source, true).cases {
                proptest::prop_assert!(case.is_doctest || source.contains(&case.source));
            }
        }
    }
}
