//! Formatters, with their check modes.

use crate::shell::entry::Target::{Files, Sources};
use crate::shell::entry::{Entry, group, reads, writes};

pub const ADD_CHECK: &str = "Add `--check` to see what it would change.";
pub const DROP_WRITE: &str = "Run it without the option that writes, to see what it would change.";

pub const ENTRIES: &[Entry] = &[
    writes("rustfmt", Files)
        .valued("--edition --style-edition --config --config-path --emit --color")
        .reads_with("--check --emit=stdout --print-config")
        .examples(&[
            ("rustfmt --edition 2024 a.rs", "write a.rs"),
            ("rustfmt --emit stdout a.rs", ""),
        ]),
    reads("prettier")
        .to(Sources)
        .valued("--config --ignore-path --parser --plugin --log-level --tab-width --print-width")
        .writes_with("-w --write")
        .instead("Use `--check` in place of `--write`.")
        .examples(&[
            ("prettier --check .", ""),
            ("prettier -w a.ts", "write a.ts"),
            ("prettier --write 'src/**/*.ts'", "blind src"),
        ]),
    writes("black isort", Sources)
        .valued("-l -t --line-length --target-version --config --exclude --profile --settings-path")
        .reads_with("--check --check-only --diff -c --code --stdout")
        .instead(ADD_CHECK)
        .examples(&[
            ("black -l 99 src", "blind src"),
            ("isort -c .", ""),
            ("black -q -", ""),
        ]),
    reads("autopep8 yapf autoflake docformatter clang-format")
        .to(Files)
        .valued("--style --max-line-length")
        .writes_with("-i --in-place")
        .reads_with("--dry-run")
        .instead(DROP_WRITE)
        .examples(&[
            ("clang-format -style=file a.c", ""),
            ("clang-format-18 -i a.c", "write a.c"),
        ])
        .long_only(),
    writes("pyupgrade", Files).examples(&[("pyupgrade --py311-plus a.py", "write a.py")]),
    reads("gofmt goimports gofumpt shfmt")
        .to(Files)
        .long_only()
        .valued("-r -i -local -ln")
        .writes_with("-w --write")
        .instead("Use `-d` in place of `-w`.")
        .examples(&[
            ("gofmt -l .", ""),
            ("gofmt -s -w src", "blind src"),
            ("shfmt -i 2 -w a", "write a"),
        ]),
    writes("stylua mdformat nixfmt alejandra oxfmt", Sources)
        .reads_with("--check -c")
        .instead(ADD_CHECK)
        .examples(&[("stylua --check .", ""), ("mdformat a.md", "write a.md")]),
    writes("swiftformat", Sources)
        .reads_with("--lint --dryrun")
        .instead("Add `--lint` to see what it would change.")
        .examples(&[("swiftformat .", "blind .")]),
    group(
        "taplo dprint",
        &[
            writes("fmt format", Sources)
                .reads_with("--check --stdin")
                .instead(ADD_CHECK)
                .examples(&[("taplo fmt", "blind .")]),
            reads("check lint get").examples(&[("dprint check", "")]),
        ],
    ),
];
