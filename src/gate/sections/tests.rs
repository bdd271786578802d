//! Notes as models write them, and whether each has its section.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Found, count};

const FILLED: Found = Found {
    filled: 1,
    empty: 0,
};
const EMPTY: Found = Found {
    filled: 0,
    empty: 1,
};
const ABSENT: Found = Found {
    filled: 0,
    empty: 0,
};

fn root_cause(note: &str) -> Found {
    count(note, &["Root cause".to_owned()], false)[0]
}

#[test]
fn a_title_may_be_written_in_many_ways() {
    for note in [
        "#Root cause\nA null.",
        "> ## Root cause\n> A null.",
        "<h2>Root cause</h2>\nA null.",
        "## Step 2: Root cause\nA null.",
        "Some prose.\nLikely root cause\n---\nA null.",
        "1. Root cause\n=====\nA null.",
        "Some prose.\n2. Root cause: a null",
        "• Root cause — a null",
        "Root cause\nA null.",
        "    Likely root cause\n    ---\n    A null.",
        "## Root cause\n    ```\n    # a comment\n    ```",
        "<!-- hint --> ## Root cause\nA null.",
    ] {
        assert_eq!(root_cause(note), FILLED, "{note}");
    }
}

#[test]
fn quoted_output_does_not_hide_a_later_section() {
    for before in [
        "```\n    s = items[0]\n        ~~~~~^^^\nIndexError\n```",
        "~~~\nf(x)\n~~~^^^\n~~~",
        "f(x)\n  ~~~^~~",
        "    s = items[0]\n    ~~~~~~~~",
        "````\n```\n````",
        "~~~\n```\n~~~",
        "```\n```python\n```",
        "```\n    ```\n```",
        "- ```\n  code\n  ```",
        "> ```\n> never closed",
        "```inline``` code",
        "<details>\n```\none\n\ntwo\n```\n</details>",
        "```\n<!--\n```",
        "The marker `<!--` opens one.",
    ] {
        let note = format!("## Symptom\n\n{before}\n\n## Root cause\n\nA null. <!-- sure -->\n");
        assert_eq!(root_cause(&note), FILLED, "{note}");
    }
    assert_eq!(
        root_cause("<!-- never closed\n\n## Root cause\nA null."),
        FILLED
    );
}

#[test]
fn a_title_in_code_or_in_a_comment_starts_no_section() {
    for note in [
        "```\n## Root cause\nA null.\n```",
        "````\n```\n## Root cause\nA null.\n```\n````",
        "> ```\n> ## Root cause\n> A null.\n> ```",
        "<!--\n\n## Root cause\n\nA null.\n-->",
    ] {
        assert_eq!(root_cause(note), ABSENT, "{note}");
    }
}

#[test]
fn placeholders_are_no_text() {
    for body in [
        "- [first goal goes here]\n- [second goal goes here]",
        "1. [first]\n12) [second]\n3.",
        "- [ ] [goal]\n- [x] <goal>",
        "_[Describe the cause,\nwith its file]_",
        "{{cause}}",
        "- **Where**: [file]:[line]",
        "```text\n<paste the error>\n```",
        "TODO: [cause]\nTBD",
        "- TODO: find the cause",
        "(To be determined.)",
        "&nbsp;",
        "<!-- Say it here. -->",
    ] {
        assert_eq!(
            root_cause(&format!("## Root cause\n\n{body}\n")),
            EMPTY,
            "{body}"
        );
    }
}

#[test]
fn brackets_in_real_text_are_no_placeholders() {
    for body in [
        "- [x] The sum skips an item",
        "[The report](https://example.com/1)",
        "<https://example.com/1>",
        "`items[0]`",
        "[1, 2, 3]",
        "```json\n{\n  \"total\": null\n}\n```",
        "<p>A null.</p>",
        "Todo: items are saved twice.",
        "- [cause]\n- A null.",
    ] {
        assert_eq!(
            root_cause(&format!("## Root cause\n\n{body}\n")),
            FILLED,
            "{body}"
        );
    }
}

#[test]
fn a_section_around_the_counted_ones_is_not_one_more() {
    let note = "# Option list\nIntro.\n## Option 1\nA.\n## Option 2: [name]\n\
                ## Option summary\nC.\n# Option 3\nB.";
    let found = count(note, &["Option".to_owned()], true);
    assert_eq!(
        found,
        [Found {
            filled: 2,
            empty: 1
        }]
    );
}

/// A regex for any jumble of the marks that give Markdown its structure.
const MARKS: &str = "(```|~~~|<!--|-->|---|    |1\\. |[-=#>é \t\n]){0,30}";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn nothing_in_a_longer_fence_hides_the_next_section(code in MARKS) {
        let fence = "`".repeat(100);
        let note = format!("{fence}\n{code}\n{fence}\n## Root cause\nA null.");
        prop_assert_eq!(root_cause(&note), FILLED);
    }

    #[test]
    fn nothing_after_a_section_takes_its_text_away(rest in MARKS) {
        prop_assert_eq!(root_cause(&format!("## Root cause\nA null.\n\n{rest}")), FILLED);
    }
}

#[test]
fn the_text_after_a_bold_label_has_none_of_its_marks() {
    for label in [
        "**Root Cause:**",
        "**Root Cause**:",
        "__Root Cause:__",
        "- **Root Cause:**",
    ] {
        let text = super::section_text(&format!("{label} The sum starts at one.\n"), "Root Cause");
        assert_eq!(text.as_deref(), Some("The sum starts at one."), "{label}");
    }
}
