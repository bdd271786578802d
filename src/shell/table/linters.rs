//! Linters and type checkers, with their fix modes.
//!
//! They count as reads unless an option makes them fix what they find, or write a report to a file.

use super::formatters::{ADD_CHECK, DROP_WRITE};
use crate::shell::entry::Target::OperandsOrProject;
use crate::shell::entry::{Entry, group, reads, unknown, writes};

pub const DROP_FIX: &str = "Run it without `--fix` to see the findings.";

pub const ENTRIES: &[Entry] = &[
    reads(
        "mypy pyright basedpyright flake8 pyflakes pycodestyle pydocstyle pylint vulture \
         shellcheck yamllint hadolint actionlint staticcheck",
    )
    .output_options("--output-file --junit-xml")
    .examples(&[
        ("mypy --output json src", ""),
        ("flake8 --output-file a", "write a"),
    ]),
    reads("eslint oxlint stylelint standard xo markdownlint markdownlint-cli2")
        .target(OperandsOrProject)
        .value_options(
            "-c -f --config --format --ext --rule --max-warnings --ignore-pattern --ignore-path",
        )
        .output_options("-o --output-file")
        .writes_with("--fix")
        .instead(DROP_FIX)
        .examples(&[
            ("eslint --fix-dry-run .", ""),
            ("eslint --fix --ext .ts src", "unnamed in src"),
        ]),
    unknown("tsc vue-tsc")
        .long_only()
        .reads_with("--noEmit -v")
        .examples(&[("tsc --noEmit", ""), ("tsc", "unknown")]),
    group(
        "ruff",
        &[
            // Its settings may turn fixing on.
            unknown("check")
                .target(OperandsOrProject)
                .value_options(
                    "--select --ignore --extend-select --config --exclude --output-format \
         --target-version",
                )
                .output_options("-o --output-file")
                .reads_with("--no-fix --diff")
                .writes_with("--fix --fix-only --add-noqa")
                .instead(DROP_FIX)
                .examples(&[
                    ("ruff check .", "unknown"),
                    ("ruff check --fix --diff", ""),
                    ("ruff check --select I --fix a.py", "write a.py"),
                ]),
            writes("format", OperandsOrProject)
                .value_options("--config --exclude --line-length --target-version")
                .reads_with("--check --diff")
                .instead(ADD_CHECK)
                .examples(&[("ruff format", "unnamed in ."), ("ruff format --check", "")]),
            reads("rule config linter version").examples(&[("ruff rule E501", "")]),
        ],
    )
    .value_options("--config"),
    group(
        "biome",
        &[reads("check lint format ci")
            .target(OperandsOrProject)
            .writes_with("--write --fix --apply --apply-unsafe")
            .instead(DROP_WRITE)
            .examples(&[
                ("biome check .", ""),
                ("biome format --write src", "unnamed in src"),
            ])],
    ),
    reads("rubocop standardrb")
        .target(OperandsOrProject)
        .value_options("-c -f -r --config --format --only --except")
        .output_options("-o --out")
        .writes_with("-a -A -x --autocorrect --autocorrect-all --auto-correct --fix --fix-layout")
        .instead(DROP_WRITE)
        .examples(&[("rubocop", ""), ("rubocop -A", "unnamed in .")]),
    group(
        "golangci-lint",
        &[
            reads("run")
                .writes_with("--fix")
                .instead(DROP_FIX)
                .examples(&[
                    ("golangci-lint run --fix", "unnamed in ."),
                    ("golangci-lint run --fix=false", ""),
                ]),
            writes("fmt", OperandsOrProject)
                .reads_with("-d --diff")
                .examples(&[("golangci-lint fmt ./...", "unnamed in .")]),
        ],
    ),
    reads("codespell typos")
        .target(OperandsOrProject)
        .value_options("-L -S -I")
        .writes_with("-w --write-changes")
        .instead(DROP_WRITE)
        .examples(&[("typos", ""), ("codespell -w a", "write a")]),
    reads("clang-tidy swiftlint ktlint semgrep")
        .long_only()
        .writes_with("--fix -fix --fix-errors -fix-errors --format -F --autofix")
        .instead(DROP_WRITE)
        .examples(&[("clang-tidy a.c", ""), ("ktlint -F", "unnamed in .")]),
    reads("ast-grep")
        .value_options("-p -r -l")
        .writes_with("-U --update-all -i --interactive")
        .instead(DROP_WRITE)
        .examples(&[
            ("ast-grep -p a -r b", ""),
            ("ast-grep run -p a -r b -U", "unnamed in ."),
        ]),
];
