//! Lines at and past the limits. Most were found by fuzzing, and once took many seconds or much memory.

use super::Project;
use crate::shell::TooComplex;
use crate::shell::limits::{MAX_LENGTH, MAX_NESTING};

fn nest(open: &str, close: &str, depth: usize) -> String {
    format!("{}rm a{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn the_longest_heredoc_is_read() {
    let project = Project::new();
    let line = format!(
        "cat <<EOF | tee a\n{}EOF",
        "a line of text.\n".repeat(MAX_LENGTH / 16 - 2)
    );
    assert_eq!(project.effects(&line), "write a");
    assert_eq!(
        project.read(&(line + &" ".repeat(32))),
        Err(TooComplex::Length)
    );
}

#[test]
fn nesting_is_read_up_to_its_limit_on_a_small_stack() {
    let project = Project::new();
    let forms = [
        ("( ", " )"),
        ("{ ", "; }"),
        ("echo \"$(", ")\""),
        ("if :; then ", "; fi"),
        ("env ", ""),
        ("eval ", ""),
    ];
    for (open, close) in forms {
        assert_eq!(
            project.effects(&nest(open, close, MAX_NESTING - 1)),
            "remove a",
            "{open}"
        );
        assert_eq!(
            project.read(&nest(open, close, 200)),
            Err(TooComplex::Nesting),
            "{open}"
        );
    }
    assert_eq!(project.read("git -c alias.a=a a"), Err(TooComplex::Nesting));
}

#[test]
fn large_expansions_become_unknown() {
    Project::new().check(&[
        ("touch src/{1..999999999}", "unnamed in src"),
        (&format!("rm {}", "{a,b}".repeat(40)), "unnamed anywhere"),
        ("for i in {1..100}; do touch src/$i; done", "unnamed in src"),
    ]);
}

#[test]
fn work_that_multiplies_is_counted() {
    let project = Project::new();
    let (words, letters) = ("a ".repeat(10_000), "a".repeat(50_000));
    let doubling: String = (0..40)
        .map(|level| format!("f{}() {{ f{level}; f{level}; }}; ", level + 1))
        .collect();
    let lines = [
        format!("{doubling} f40"),
        format!("a=x; {}", "a=$a$a; ".repeat(40)),
        format!("[[ {} ]]", words.repeat(100)),
        format!("set -- {words}; {}", "shift; ".repeat(5000)),
        format!("a=({words}); echo {}", "${a[1]} ".repeat(5000)),
        format!("IFS={}; a={letters}; echo $a $a", "b".repeat(50_000)),
        format!("HOME={letters}; echo {}", "~ ".repeat(5000)),
        format!("TMPDIR={letters}; {}", "mktemp; ".repeat(5000)),
        format!(
            "cd {} && {{ {} }}",
            "a/".repeat(200),
            "git rev-parse --git-dir; ".repeat(5000)
        ),
        format!(
            "ln -s b {}; rm {}",
            &letters[..4000],
            format!("*{}b ", &letters[..2000]).repeat(100)
        ),
    ];
    for line in lines {
        assert_eq!(
            project.read(&line).err(),
            Some(TooComplex::Steps),
            "{line:.40}"
        );
    }
}

#[test]
fn a_long_substitution_hides_no_write_from_an_inner_shell() {
    let line = format!("sh -c \"echo $(ls {}) > a\"", "a ".repeat(50));
    assert_eq!(Project::new().effects(&line), "unknown, write a");
}
