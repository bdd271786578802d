//! Linters and type checkers, with their fix modes.

use super::formatters::{ADD_CHECK, DROP_WRITE};
use crate::shell::entry::Target::Sources;
use crate::shell::entry::{Entry, group, reads, unknown, writes};

pub const DROP_FIX: &str = "Run it without `--fix` to see the findings.";

pub const ENTRIES: &[Entry] = &[
    reads(
        "mypy pyright basedpyright flake8 pyflakes pycodestyle pydocstyle pylint vulture shellcheck yamllint hadolint \
         actionlint staticcheck",
    )
    .outputs("--output-file --junit-xml")
    .examples(&[("mypy --output json src", ""), ("flake8 --output-file a", "write a")]),
    reads("eslint oxlint stylelint standard xo markdownlint markdownlint-cli2")
        .to(Sources)
        .valued("-c -f --config --format --ext --rule --max-warnings --ignore-pattern --ignore-path")
        .outputs("-o --output-file")
        .writes_with("--fix")
        .instead(DROP_FIX)
        .examples(&[("eslint --fix-dry-run .", ""), ("eslint --fix --ext .ts src", "blind src")]),
    unknown("tsc vue-tsc").long_only().reads_with("--noEmit -v").examples(&[("tsc --noEmit", ""), ("tsc", "unknown")]),
    group(
        "ruff",
        &[
            // Its settings may turn fixing on.
            unknown("check")
                .to(Sources)
                .valued("--select --ignore --extend-select --config --exclude --output-format --target-version")
                .outputs("-o --output-file")
                .reads_with("--no-fix --diff")
                .writes_with("--fix --fix-only --add-noqa")
                .instead(DROP_FIX)
                .examples(&[
                    ("ruff check .", "unknown"),
                    ("ruff check --fix --diff", ""),
                    ("ruff check --select I --fix a.py", "write a.py"),
                ]),
            writes("format", Sources)
                .valued("--config --exclude --line-length --target-version")
                .reads_with("--check --diff")
                .instead(ADD_CHECK)
                .examples(&[("ruff format", "blind ."), ("ruff format --check", "")]),
            reads("rule config linter version").examples(&[("ruff rule E501", "")]),
        ],
    )
    .valued("--config"),
    group(
        "biome",
        &[reads("check lint format ci")
            .to(Sources)
            .writes_with("--write --fix --apply --apply-unsafe")
            .instead(DROP_WRITE)
            .examples(&[("biome check .", ""), ("biome format --write src", "blind src")])],
    ),
    reads("rubocop standardrb")
        .to(Sources)
        .valued("-c -f -r --config --format --only --except")
        .outputs("-o --out")
        .writes_with("-a -A -x --autocorrect --autocorrect-all --auto-correct --fix --fix-layout")
        .instead(DROP_WRITE)
        .examples(&[("rubocop", ""), ("rubocop -A", "blind .")]),
    group(
        "golangci-lint",
        &[
            reads("run").writes_with("--fix").instead(DROP_FIX).examples(&[("golangci-lint run --fix", "blind .")]),
            writes("fmt", Sources).reads_with("-d --diff").examples(&[("golangci-lint fmt ./...", "blind .")]),
        ],
    ),
    reads("codespell typos")
        .to(Sources)
        .valued("-L -S -I")
        .writes_with("-w --write-changes")
        .instead(DROP_WRITE)
        .examples(&[("typos", ""), ("codespell -w a", "write a")]),
    reads("clang-tidy swiftlint ktlint semgrep")
        .long_only()
        .writes_with("--fix -fix --fix-errors -fix-errors --format -F --autofix")
        .instead(DROP_WRITE)
        .examples(&[("clang-tidy a.c", ""), ("ktlint -F", "blind .")]),
    reads("ast-grep")
        .valued("-p -r -l")
        .writes_with("-U --update-all -i --interactive")
        .instead(DROP_WRITE)
        .examples(&[("ast-grep -p a -r b", ""), ("ast-grep run -p a -r b -U", "blind .")]),
];
