//! JavaScript's package managers and runners.
//!
//! npm, pnpm, yarn and bun have nearly the same subcommands, and share one list of them. A
//! project's scripts are of unknown effect.

use super::formatters::ADD_CHECK;
use super::linters::DROP_FIX;
use crate::shell::entry::Target::OperandsOrProject;
use crate::shell::entry::{Entry, custom, group, reads, unknown, writes, writes_project};
use crate::shell::programs::runners;

/// With these an install leaves the manifest and the lock file alone, though it still runs scripts.
const KEEPS_LOCK: &str = "-g --global --frozen-lockfile --immutable --no-save --dry-run";
const KEEP_THE_LOCK: &str = "`npm ci`, or an install with `--frozen-lockfile`, leaves the manifest \
                             and the lock file alone.";
const RUNNER_OPTIONS: &str = "-p -c -w --package --call --workspace --registry";

const PACKAGES: &[Entry] = &[
    custom("install i", runners::install)
        .value_options("-w -F --workspace --filter --registry --loglevel --omit --include --cache")
        .reads_with(KEEPS_LOCK)
        .chdir_options("--prefix --dir --cwd")
        .instead(KEEP_THE_LOCK)
        .examples(&[
            ("npm install --omit dev", "unknown"),
            ("npm install a", "unnamed in ."),
            ("npm install --package-lock-only", "unnamed in ."),
            ("npm i --prefix /tmp/x a", "unnamed in /tmp/x"),
            ("pnpm install", "unnamed in ."),
            ("pnpm install --frozen-lockfile", "unknown"),
        ]),
    writes_project(
        "add uninstall un remove rm update up upgrade dedupe link unlink init create import \
         prune patch patch-commit",
    )
    .reads_with(KEEPS_LOCK)
    .unknown_with(KEEPS_LOCK)
    .chdir_options("--prefix --dir --cwd")
    .instead(KEEP_THE_LOCK)
    .examples(&[("pnpm add a", "unnamed in ."), ("pnpm add -g a", "unknown")]),
    reads(
        "ls list ll view info show why explain outdated search root prefix bin whoami \
         ping fund licenses",
    )
    .examples(&[("npm ls --depth 0", "")]),
    group(
        "audit",
        &[writes_project("fix")
            .reads_with("--dry-run")
            .examples(&[("npm audit", ""), ("npm audit fix", "unnamed in .")])],
    )
    .value_options("--audit-level --omit")
    .writes_with("--fix"),
    group(
        "version",
        &[custom("*", runners::version).examples(&[
            ("npm version", ""),
            ("npm version patch", "as git commit, unnamed in ."),
            ("npm version patch --no-git-tag-version", "unnamed in ."),
        ])],
    ),
    group(
        "pkg config",
        &[
            reads("get list ls").examples(&[("npm pkg get name", "")]),
            writes_project("fix").examples(&[("npm pkg fix", "unnamed in .")]),
            custom("set delete", runners::set_in_manifest).examples(&[
                ("npm pkg set a=b", "write package.json"),
                ("npm config set a b", "unknown"),
            ]),
        ],
    ),
    custom("pack", runners::pack)
        .value_options("--pack-destination --destination")
        .reads_with("--dry-run")
        .instead("Add `--dry-run`, or `--pack-destination` with a folder outside the project.")
        .examples(&[
            ("npm pack --dry-run", ""),
            ("npm pack a --pack-destination src", "unnamed in src"),
        ]),
    custom("exec x dlx", runners::package)
        .value_options(RUNNER_OPTIONS)
        .examples(&[
            ("npm exec -- prettier -w a", "write a"),
            ("pnpm exec vitest", "unknown"),
        ]),
    custom("*", runners::script).examples(&[
        ("npm ci", "unknown"),
        ("yarn test", "unknown"),
        ("yarn prettier -w a", "unknown, write a"),
        ("pnpm run eslint --fix a", "unknown, write a"),
    ]),
    custom(".", runners::without_subcommand).examples(&[("yarn", "unnamed in ."), ("npm", "")]),
];

pub const ENTRIES: &[Entry] = &[
    group("npm", PACKAGES)
        .value_options("-w --workspace --registry --loglevel")
        .chdir_options("-C --prefix")
        .reads_with("-v"),
    group("pnpm yarn bun", PACKAGES)
        .value_options("-F --filter --registry")
        .chdir_options("-C --dir --cwd")
        .reads_with("-v --frozen-lockfile --immutable")
        .unknown_with("-e -p --eval --print --frozen-lockfile --immutable"),
    custom("npx pnpx bunx corepack", runners::package)
        .value_options(RUNNER_OPTIONS)
        .examples(&[
            ("npx -y prettier@3 --write a", "write a"),
            ("npx @biomejs/biome check", ""),
            ("npx -c 'rm a'", "remove a"),
            ("npx jest", "unknown"),
        ]),
    custom("node nodejs", runners::node).examples(&[
        ("node -v", ""),
        ("node --check a.js", ""),
        ("node a.js -v", "unknown"),
    ]),
    group(
        "deno",
        &[
            writes("fmt", OperandsOrProject)
                .reads_with("--check")
                .instead(ADD_CHECK)
                .examples(&[("deno fmt", "unnamed in .")]),
            reads("lint check info doc")
                .target(OperandsOrProject)
                .writes_with("--fix")
                .instead(DROP_FIX)
                .examples(&[("deno lint", "")]),
            writes_project("add remove install init").examples(&[("deno add a", "unnamed in .")]),
            unknown(". *").examples(&[("deno test", "unknown")]),
        ],
    ),
];
