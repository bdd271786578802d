//! JavaScript's package managers and runners.

use super::formatters::ADD_CHECK;
use super::linters::DROP_FIX;
use crate::shell::entry::Target::Sources;
use crate::shell::entry::{Entry, blind, code, group, reads, unknown, writes};
use crate::shell::programs::runners;

/// With these an install leaves the manifest and the lock file alone, though it still runs scripts.
const KEEPS_LOCK: &str = "-g --global --frozen-lockfile --immutable --no-save --dry-run";
const RUNNER_OPTIONS: &str = "-p -c -w --package --call --workspace --registry";

const PACKAGES: &[Entry] = &[
    blind(
        "install i add uninstall un remove rm update up upgrade dedupe link unlink init create import prune patch \
         patch-commit",
    )
    .reads_with(KEEPS_LOCK)
    .unknown_with(KEEPS_LOCK)
    .folder("--prefix --dir --cwd")
    .instead("`npm ci`, or an install with `--frozen-lockfile`, leaves the manifest and the lock file alone.")
    .examples(&[
        ("npm install a", "blind ."),
        ("npm i --prefix /tmp/x a", "blind /tmp/x"),
        ("pnpm install --frozen-lockfile", "unknown"),
    ]),
    reads("ls list ll view info show why explain outdated search root prefix bin whoami ping fund licenses")
        .examples(&[("npm ls --depth 0", "")]),
    group(
        "audit",
        &[blind("fix").reads_with("--dry-run").examples(&[("npm audit", ""), ("npm audit fix", "blind .")])],
    )
    .valued("--audit-level --omit")
    .writes_with("--fix"),
    group("version", &[blind("*").examples(&[("npm version", ""), ("npm version patch", "blind .")])]),
    group(
        "pkg config",
        &[
            reads("get list ls").examples(&[("npm pkg get name", "")]),
            blind("fix").examples(&[("npm pkg fix", "blind .")]),
            code("set delete", runners::set_in_manifest)
                .examples(&[("npm pkg set a=b", "write package.json"), ("npm config set a b", "unknown")]),
        ],
    ),
    blind("pack").reads_with("--dry-run").examples(&[("npm pack --dry-run", "")]),
    code("exec x dlx", runners::package)
        .valued(RUNNER_OPTIONS)
        .examples(&[("npm exec -- prettier -w a", "write a"), ("pnpm exec vitest", "unknown")]),
    code("*", runners::script).examples(&[
        ("npm ci", "unknown"),
        ("yarn test", "unknown"),
        ("yarn prettier -w a", "unknown, write a"),
        ("pnpm run eslint --fix a", "unknown, write a"),
    ]),
    code(".", runners::bare).examples(&[("yarn", "blind ."), ("npm", "")]),
];

pub const ENTRIES: &[Entry] = &[
    group("npm", PACKAGES)
        .valued("-w --workspace --registry --loglevel")
        .folder("-C --prefix")
        .reads_with("-v"),
    group("pnpm yarn bun", PACKAGES)
        .valued("-F --filter --registry")
        .folder("-C --dir --cwd")
        .reads_with("-v --frozen-lockfile --immutable")
        .unknown_with("-e -p --eval --print --frozen-lockfile --immutable"),
    code("npx pnpx bunx corepack", runners::package)
        .valued(RUNNER_OPTIONS)
        .examples(&[
            ("npx -y prettier@3 --write a", "write a"),
            ("npx @biomejs/biome check", ""),
            ("npx -c 'rm a'", "remove a"),
            ("npx jest", "unknown"),
        ]),
    code("node nodejs", runners::node).examples(&[
        ("node -v", ""),
        ("node --check a.js", ""),
        ("node a.js -v", "unknown"),
    ]),
    group(
        "deno",
        &[
            writes("fmt", Sources)
                .reads_with("--check")
                .instead(ADD_CHECK)
                .examples(&[("deno fmt", "blind .")]),
            reads("lint check info doc")
                .to(Sources)
                .writes_with("--fix")
                .instead(DROP_FIX)
                .examples(&[("deno lint", "")]),
            blind("add remove install init").examples(&[("deno add a", "blind .")]),
            unknown(". *").examples(&[("deno test", "unknown")]),
        ],
    ),
];
