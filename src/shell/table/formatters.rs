//! Formatters, with their check modes.
//!
//! Some write unless an option tells them to check, and others only print unless one tells them to
//! write. Given a folder, they pick the files themselves.

use crate::shell::entry::Target::{Operands, OperandsOrProject};
use crate::shell::entry::{Entry, group, reads, writes};

pub const ADD_CHECK: &str = "Add `--check` to see what it would change.";
pub const DROP_WRITE: &str = "Run it without the option that writes, to see what it would change.";

pub const ENTRIES: &[Entry] = &[
    writes("rustfmt", Operands)
        .value_options("--edition --style-edition --config --config-path --emit --color")
        .reads_with("--check --emit=stdout --print-config")
        .examples(&[
            ("rustfmt --edition 2024 a.rs", "write a.rs"),
            ("rustfmt --emit stdout a.rs", ""),
        ]),
    reads("prettier")
        .target(OperandsOrProject)
        .value_options(
            "--config --ignore-path --parser --plugin --log-level --tab-width --print-width",
        )
        .writes_with("-w --write")
        .instead("Use `--check` in place of `--write`.")
        .examples(&[
            ("prettier --check .", ""),
            ("prettier -w a.ts", "write a.ts"),
            ("prettier --write 'src/**/*.ts'", "unnamed in src"),
        ]),
    writes("black isort", OperandsOrProject)
        .value_options(
            "-l -t --line-length --target-version --config --exclude --profile --settings-path",
        )
        .reads_with("--check --check-only --diff -c --code --stdout")
        .instead(ADD_CHECK)
        .examples(&[
            ("black -l 99 src", "unnamed in src"),
            ("isort -c .", ""),
            ("black -q -", ""),
        ]),
    reads("autopep8 yapf autoflake docformatter clang-format")
        .target(Operands)
        .value_options("--style --max-line-length")
        .writes_with("-i --in-place")
        .reads_with("--dry-run")
        .instead(DROP_WRITE)
        .examples(&[
            ("clang-format -style=file a.c", ""),
            ("clang-format-18 -i a.c", "write a.c"),
        ])
        .long_only(),
    writes("pyupgrade", Operands).examples(&[("pyupgrade --py311-plus a.py", "write a.py")]),
    reads("gofmt goimports gofumpt shfmt")
        .target(Operands)
        .long_only()
        .value_options("-r -i -local -ln")
        .writes_with("-w --write")
        .instead("Use `-d` in place of `-w`.")
        .examples(&[
            ("gofmt -l .", ""),
            ("gofmt -s -w src", "unnamed in src"),
            ("shfmt -i 2 -w a", "write a"),
        ]),
    writes("stylua mdformat nixfmt alejandra oxfmt", OperandsOrProject)
        .reads_with("--check -c")
        .instead(ADD_CHECK)
        .examples(&[("stylua --check .", ""), ("mdformat a.md", "write a.md")]),
    writes("swiftformat", OperandsOrProject)
        .reads_with("--lint --dryrun")
        .instead("Add `--lint` to see what it would change.")
        .examples(&[("swiftformat .", "unnamed in .")]),
    group(
        "taplo dprint",
        &[
            writes("fmt format", OperandsOrProject)
                .reads_with("--check --stdin")
                .instead(ADD_CHECK)
                .examples(&[("taplo fmt", "unnamed in .")]),
            reads("check lint get").examples(&[("dprint check", "")]),
        ],
    ),
];
