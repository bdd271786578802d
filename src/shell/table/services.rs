//! Programs that talk to a service, and the agent's own tools.

use crate::shell::entry::Target::Here;
use crate::shell::entry::{Entry, blind, code, group, reads, unknown, writes};
use crate::shell::programs::{agents, downloads, git};

const DOWNLOAD_ELSEWHERE: &str = "Name the output, or download into a folder outside the project.";

pub const ENTRIES: &[Entry] = &[
    group(
        "phasegate",
        &[
            reads("lint")
                .writes_with("--fix")
                .instead("Run it without `--fix` to see the findings.")
                .examples(&[("phasegate lint", ""), ("phasegate lint --fix", "blind .")]),
            reads("*").examples(&[("phasegate check", ""), ("target/debug/phasegate status", "")]),
        ],
    ),
    code("curl", downloads::curl)
        .valued(
            "-A -b -C -d -e -E -F -H -K -m -r -T -u -U -w -x -X -y -Y -z --data --data-raw --data-binary --json \
             --data-urlencode --header --request --user --max-time --connect-timeout --retry --write-out --output-dir \
             --config -o --output",
        )
        .outputs("-D -c --dump-header --cookie-jar --trace --trace-ascii --stderr --etag-save")
        .instead(DOWNLOAD_ELSEWHERE)
        .examples(&[
            ("curl -sS -XPOST -d -o example.test", ""),
            ("curl -so /dev/null -D - example.test", ""),
            ("curl -fsSLo a example.test", "write a"),
            ("curl -O https://example.test/x/a?b", "write a"),
            ("curl -OJ --output-dir src example.test/a", "blind src"),
            ("curl -K x", "unknown"),
        ]),
    code("wget", downloads::wget)
        .valued("-e -i -t -T -U -w -l -A -R -P --directory-prefix --header --post-data --user-agent")
        .outputs("-O -o -a --output-document --output-file --append-output --save-cookies")
        .instead(DOWNLOAD_ELSEWHERE)
        .examples(&[
            ("wget -qO- example.test", ""),
            ("wget --spider example.test", ""),
            ("wget -O b example.test/a", "write b"),
            ("wget -P src example.test/a", "write src/a"),
            ("wget -r example.test/a", "blind ."),
        ]),
    group("gh", GH).valued("-R --repo"),
    group(
        "docker podman",
        &[reads("ps images logs inspect info version stats top port history diff")
            .examples(&[("docker ps -a", ""), ("docker run x", "unknown")])],
    )
    .valued("-H -c --host --context"),
    group(
        "kubectl",
        &[reads("get describe logs explain top version").examples(&[("kubectl -n x get pods -o yaml", "")])],
    )
    .valued("-n --namespace --context --kubeconfig"),
    group(
        "brew apt apt-cache",
        &[reads("list info show search policy outdated").examples(&[("brew list", ""), ("apt install x", "unknown")])],
    ),
];

const GH: &[Entry] = &[
    code("copilot", agents::nested_agent).examples(&[("gh copilot /x", "unknown, prompt /x")]),
    reads("api status search auth label workflow secret variable cache project org ruleset browse version")
        .examples(&[("gh api repos/a/b", "")]),
    group(
        "pr issue",
        &[
            blind("checkout co").instead("`gh pr diff` shows the change.").examples(&[("gh pr checkout 1", "blind .")]),
            reads("*")
                .unknown_with("--delete-branch --checkout")
                .examples(&[("gh pr view 1", ""), ("gh issue create -b 'rm a'", "")]),
            unknown("merge develop").examples(&[("gh pr merge -d", "unknown")]),
        ],
    )
    .valued("-R --repo"),
    group(
        "repo gist",
        &[
            reads("view list").examples(&[("gh repo view", "")]),
            code("clone", git::create).examples(&[("gh repo clone a/b -- --depth 1", "tree b")]),
            blind("sync").examples(&[("gh repo sync", "blind .")]),
        ],
    ),
    group(
        "run release",
        &[
            writes("download", Here)
                .folder("-D --dir")
                .instead(DOWNLOAD_ELSEWHERE)
                .examples(&[("gh run download 1 -D src", "blind src")]),
            reads("*").examples(&[("gh run view 1 --log", "")]),
        ],
    )
    .valued("-R --repo"),
];
