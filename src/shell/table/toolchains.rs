//! Compilers and package managers of the other languages. Building and testing run the project's code.

use super::formatters::ADD_CHECK;
use super::linters::DROP_FIX;
use crate::action::WriteScope::Tree;
use crate::shell::entry::Target::{Each, Sources};
use crate::shell::entry::{Entry, blind, group, reads, unknown, wraps, writes};

const ADD_DRY_RUN: &str = "Add `--dry-run` to see what it would change.";

const CARGO: &[Entry] = &[
    reads("metadata tree search info version locate-project pkgid verify-project")
        .examples(&[("cargo tree -d", "")]),
    blind("fmt")
        .passes_on()
        .reads_with("--check")
        .instead(ADD_CHECK)
        .examples(&[
            ("cargo +nightly fmt", "blind ."),
            ("cargo fmt --all -- --check", ""),
        ]),
    unknown("clippy")
        .writes_with("--fix")
        .instead(DROP_FIX)
        .examples(&[
            ("cargo clippy", "unknown"),
            ("cargo clippy --fix", "blind ."),
        ]),
    blind("add remove rm update upgrade set-version")
        .reads_with("--dry-run -n")
        .instead(ADD_DRY_RUN)
        .examples(&[("cargo add a", "blind ."), ("cargo update --dry-run", "")]),
    blind("fix generate-lockfile vendor")
        .examples(&[("cargo fix", "blind ."), ("cargo test", "unknown")]),
    writes("new", Each(Tree))
        .valued("--name --edition --vcs")
        .examples(&[("cargo new --lib /x", "tree /x")]),
    writes("init", Sources)
        .valued("--name --edition --vcs")
        .examples(&[("cargo init", "blind .")]),
    group(
        "insta",
        &[blind("accept approve review").examples(&[("cargo insta accept", "blind .")])],
    ),
];

const GO: &[Entry] = &[
    reads("version list doc vet").examples(&[("go vet ./...", "")]),
    reads("env").unknown_with("-w -u").examples(&[("go env GOPATH", "")]),
    blind("fmt fix get")
        .long_only()
        .reads_with("-n -diff")
        .instead("`gofmt -d` shows what formatting would change, and `go list -m -u all` what could be updated.")
        .examples(&[("go fmt ./...", "blind .")]),
    unknown("build")
        .long_only()
        .outputs("-o")
        .examples(&[("go build -o a .", "write a, unknown"), ("go test", "unknown")]),
    group(
        "mod work",
        &[
            reads("graph why verify").examples(&[("go mod graph", "")]),
            blind("tidy init edit vendor use sync")
                .long_only()
                .reads_with("-diff -print -json")
                .instead("`go mod tidy -diff` shows what would change.")
                .examples(&[("go mod tidy", "blind ."), ("go mod tidy -diff", "")]),
        ],
    ),
];

pub const ENTRIES: &[Entry] = &[
    group("cargo", CARGO)
        .valued("-Z --config --color --explain")
        .folder("-C"),
    group(
        "rustup",
        &[
            wraps("run", 1).examples(&[("rustup run nightly cargo fmt", "blind .")]),
            reads("show which").examples(&[("rustup show", "")]),
        ],
    ),
    group("go", GO).folder("-C"),
    unknown("rustc")
        .valued("-C -L -l -A -W -D -Z")
        .outputs("-o")
        .reads_with("-V --version --explain --print")
        .examples(&[("rustc -vV", ""), ("rustc a.rs -o b", "write b, unknown")]),
    unknown("cc c++ gcc g++ clang clang++")
        .long_only()
        .outputs("-o")
        .reads_with("-fsyntax-only -E")
        .examples(&[
            ("gcc -Wconversion a.c -o b", "write b, unknown"),
            ("cc -fsyntax-only a.c", ""),
        ]),
    group(
        "bundle",
        &[
            wraps("exec", 0).examples(&[("bundle exec rubocop -a", "blind .")]),
            reads("list show info check outdated").examples(&[("bundle list", "")]),
            blind("add remove update lock init").examples(&[("bundle add a", "blind .")]),
        ],
    ),
    group(
        "composer",
        &[
            reads("show outdated why validate licenses").examples(&[("composer show", "")]),
            blind("require remove update init")
                .reads_with("--dry-run")
                .instead(ADD_DRY_RUN)
                .examples(&[("composer require a", "blind .")]),
        ],
    ),
    group(
        "dotnet",
        &[
            blind("format")
                .reads_with("--verify-no-changes")
                .instead("Add `--verify-no-changes` to see what it would change.")
                .examples(&[("dotnet format", "blind .")]),
            blind("add remove new").examples(&[("dotnet add package a", "blind .")]),
        ],
    ),
    group(
        "mix dart zig gleam",
        &[writes("format fmt", Sources)
            .valued("-o --output -l")
            .reads_with("--check --check-formatted --dry-run -o=none --output=none")
            .instead("Use its check mode to see what it would change.")
            .examples(&[("mix format", "blind ."), ("dart format -o none .", "")])],
    ),
    group(
        "terraform tofu",
        &[
            writes("fmt", Sources)
                .long_only()
                .reads_with("-check -write=false")
                .instead("Add `-check` to see what it would change.")
                .examples(&[
                    ("terraform fmt -recursive", "blind ."),
                    ("terraform fmt -check", ""),
                ]),
            reads("validate show output version").examples(&[("terraform validate", "")]),
        ],
    )
    .long_only()
    .folder("-chdir"),
];
