//! Programs that talk to a service, and phasegate itself.
//!
//! Only local files matter here. A command that changes something on a server counts as a read,
//! though one that lands commits there also counts as `git push`.

use crate::action::PUSH;
use crate::shell::entry::Target::WorkingFolder;
use crate::shell::entry::{Entry, custom, group, reads, unknown, writes, writes_project};
use crate::shell::programs::{agents, downloads, git, services};

const DOWNLOAD_ELSEWHERE: &str = "Name the output, or download into a folder outside the project.";

pub const ENTRIES: &[Entry] = &[
    group(
        "phasegate",
        &[
            reads("lint")
                .writes_with("--fix")
                .instead("Run it without `--fix` to see the findings.")
                .examples(&[
                    ("phasegate lint", ""),
                    ("phasegate lint --fix", "unnamed in ."),
                ]),
            custom("check", services::check).examples(&[("phasegate check", "")]),
            reads("*").examples(&[("target/debug/phasegate status", "")]),
        ],
    ),
    custom("curl", downloads::curl)
        .value_options(
            "-A -b -C -d -e -E -F -H -K -m -r -T -u -U -w -x -X -y -Y -z --data --data-raw \
         --data-binary --json --data-urlencode --header --request --user --max-time \
         --connect-timeout --retry --write-out --output-dir --config -o --output",
        )
        .output_options(
            "-D -c --dump-header --cookie-jar --trace --trace-ascii --stderr --etag-save",
        )
        .instead(DOWNLOAD_ELSEWHERE)
        .examples(&[
            ("curl -sS -XPOST -d -o example.test", ""),
            ("curl -so /dev/null -D - example.test", ""),
            ("curl -fsSLo a example.test", "write a"),
            ("curl -O https://example.test/x/a?b", "write a"),
            ("curl -OJ --output-dir src example.test/a", "unnamed in src"),
            ("curl -K x", "unknown"),
        ]),
    custom("wget", downloads::wget)
        .value_options(
            "-e -i -t -T -U -w -l -A -R -P --directory-prefix --header --post-data --user-agent",
        )
        .output_options("-O -o -a --output-document --output-file --append-output --save-cookies")
        .instead(DOWNLOAD_ELSEWHERE)
        .examples(&[
            ("wget -qO- example.test", ""),
            ("wget --spider example.test", ""),
            ("wget -O b example.test/a", "write b"),
            ("wget -P src example.test/a", "write src/a"),
            ("wget -r example.test/a", "unnamed in ."),
        ]),
    // Its command runs on another machine.
    unknown("ssh").examples(&[("ssh host git merge x", "unknown")]),
    group("gh", GH).value_options("-R --repo"),
    group(
        "docker podman",
        &[
            reads("ps images logs inspect info version stats top port history diff")
                .examples(&[("docker ps -a", ""), ("docker run x", "unknown")]),
        ],
    )
    .value_options("-H -c --host --context"),
    group(
        "kubectl",
        &[reads("get describe logs explain top version")
            .examples(&[("kubectl -n x get pods -o yaml", "")])],
    )
    .value_options("-n --namespace --context --kubeconfig"),
    group(
        "brew apt apt-cache",
        &[reads("list info show search policy outdated")
            .examples(&[("brew list", ""), ("apt install x", "unknown")])],
    ),
];

const GH: &[Entry] = &[
    custom("copilot", agents::nested_agent).examples(&[("gh copilot /x", "unknown, prompt /x")]),
    reads(
        "status search auth label workflow secret variable cache project org ruleset \
         browse version",
    )
    .examples(&[("gh auth status", "")]),
    custom("api", services::github_api)
        .value_options("-X -f -F -H -q -t --method --field --raw-field --header --jq --input")
        .examples(&[
            ("gh api repos/a/b/pulls/7/merge", ""),
            ("gh api -X PUT repos/a/b/pulls/7/merge", "as git push"),
            ("gh api repos/a/b/merges -f base=main", "as git push"),
            (
                "gh api graphql -f query='mutation { mergePullRequest }'",
                "as git push",
            ),
            ("gh api repos/a/b/issues -f title=x", ""),
        ]),
    group(
        "pr issue",
        &[
            writes_project("checkout co")
                .instead("`gh pr diff` shows the change.")
                .examples(&[("gh pr checkout 1", "unnamed in .")]),
            reads("*")
                .unknown_with("--delete-branch --checkout")
                .examples(&[("gh pr view 1", ""), ("gh issue create -b 'rm a'", "")]),
            unknown("merge update-branch")
                .counts_as(PUSH)
                .unless("--disable-auto")
                .examples(&[("gh pr merge -d", "as git push, unknown")]),
            unknown("develop").examples(&[("gh issue develop 1", "unknown")]),
        ],
    )
    .value_options("-R --repo"),
    group(
        "repo gist",
        &[
            reads("view list").examples(&[("gh repo view", "")]),
            custom("clone", git::create).examples(&[("gh repo clone a/b -- --depth 1", "tree b")]),
            custom("create new", services::create_repository)
                .examples(&[("gh repo create --source . --push", "as git push, unknown")]),
            writes_project("sync").examples(&[("gh repo sync", "unnamed in .")]),
        ],
    ),
    group(
        "run release",
        &[
            writes("download", WorkingFolder)
                .chdir_options("-D --dir")
                .instead(DOWNLOAD_ELSEWHERE)
                .examples(&[("gh run download 1 -D src", "unnamed in src")]),
            reads("*").examples(&[("gh run view 1 --log", "")]),
        ],
    )
    .value_options("-R --repo"),
];
