//! Programs that run another.
//!
//! The inner command is read as if it stood alone, so that no wrapper hides a write.

use crate::shell::entry::{Entry, custom, group, reads, unknown, wraps};
use crate::shell::programs::{agents, find, shells, wrappers};

pub const ENTRIES: &[Entry] = &[
    custom("sh bash dash zsh ksh ash", shells::shell).examples(&[
        ("bash -euo pipefail -c 'rm a'", "remove a"),
        ("bash +x -lc 'rm \"$1\"' _ a", "remove a"),
        ("sh <<EOF\nrm a\nEOF", "remove a"),
        ("f=a; sh -c 'rm $f'", "unnamed anywhere"),
        ("f=a sh -c 'rm $f'", "remove a"),
        ("bash -n x.sh", ""),
        ("BASH_ENV=x.sh bash -c ls", "unknown"),
        ("bash --rcfile x.sh -ic ls", "unknown"),
        ("bash x.sh", "unknown"),
        ("cat x.sh | sh", "unknown"),
        ("bash < x.sh", "unknown"),
        ("{ bash; } < x.sh", "unknown"),
        ("echo bash | sh", "unknown"),
        ("bash --norc", "unknown, interactive"),
        ("env A=1 timeout 9 sh -i | cat", "unknown, interactive"),
        ("bash -c 'exec zsh'", "unknown, interactive"),
        ("ls | bash < /dev/tty", "unknown, interactive"),
    ]),
    custom("fish csh tcsh", shells::foreign_shell)
        .value_options("-c --command")
        .examples(&[
            ("fish -l", "unknown, interactive"),
            ("fish -c ls", "unknown"),
            ("fish -c 'git merge x'", "as git commit, unknown"),
        ]),
    custom("env cross-env", wrappers::env).examples(&[
        ("env | sort", ""),
        ("env -u X f=a sh -c 'rm $f'", "remove a"),
        ("env -C src - rm a", "remove src/a"),
        ("env -S 'rm -f' a", "remove a"),
    ]),
    custom("sudo doas", wrappers::sudo)
        .value_options("-u -g -h -p -C -U -r -t -T --user --group")
        .chdir_options("-D --chdir")
        .examples(&[
            ("sudo -u me A=1 rm a", "remove a"),
            ("sudo -l", ""),
            ("sudo -s", "unknown, interactive"),
        ]),
    custom("time", wrappers::time)
        .value_options("-f --format")
        .output_options("-o --output")
        .examples(&[
            ("time A=1 rm a", "remove a"),
            ("f() { rm a; }; time f", "remove a"),
            ("/usr/bin/time -o a ls", "write a"),
        ]),
    custom("nohup setsid", wrappers::detached).examples(&[("nohup rm a", "remove a, detach")]),
    custom("xargs", find::xargs).examples(&[
        ("ls | xargs -n 1 wc -l", ""),
        ("ls | xargs rm", "unnamed anywhere"),
        ("echo a b | xargs rm", "remove a, remove b"),
        (
            "find src -print0 | xargs -0 -I% mv % %.old",
            "unnamed in src",
        ),
    ]),
    custom("watch", wrappers::watch)
        .value_options("-n --interval")
        .examples(&[("watch -n 1 'rm a'", "remove a")]),
    custom("flock", wrappers::flock)
        .value_options("-w -E --timeout")
        .examples(&[
            ("flock /x rm a", "write /x, remove a"),
            ("flock 9 -c 'rm a'", "remove a"),
        ]),
    custom("su runuser script", shells::session)
        .value_options("-c --command -s --shell")
        .examples(&[
            ("script -qc 'rm a' /dev/null", "remove a, unknown"),
            ("script -q /dev/null", "unknown, interactive"),
            ("script -q /dev/null ls", "unknown"),
            ("su - me", "unknown, interactive"),
        ]),
    custom("tmux screen at batch crontab systemd-run", agents::deferred).examples(&[(
        "tmux send-keys /x",
        "unknown, prompt send-keys, prompt /x, detach",
    )]),
    wraps("timeout gtimeout", 1)
        .value_options("-k -s --kill-after --signal")
        .examples(&[("timeout -s KILL 5 rm a", "remove a")]),
    wraps("taskset chrt repeat", 1).examples(&[("taskset -c 0 rm a", "remove a")]),
    wraps("nice ionice", 0)
        .value_options("-n -c --adjustment")
        .examples(&[("nice -n 5 rm a", "remove a")]),
    wraps("stdbuf", 0)
        .value_options("-i -o -e")
        .examples(&[("stdbuf -oL rm a", "remove a")]),
    wraps(
        "busybox toybox chronic unbuffer arch caffeinate fakeroot shx noglob nocorrect",
        0,
    )
    .examples(&[
        ("busybox rm a", "remove a"),
        ("arch -arm64 rm a", "remove a"),
        ("arch", ""),
    ]),
    custom("rtk", wrappers::output_filter).examples(&[
        ("rtk git rm a", "remove a"),
        ("rtk proxy rm a", "remove a"),
        ("rtk read a", "unknown"),
        ("rtk grep git rm a", "unknown"),
    ]),
    unknown("nix-shell")
        .script_options("--run --command")
        .examples(&[("nix-shell --run 'rm a'", "remove a, unknown")]),
    wraps("xvfb-run", 0)
        .value_options("-n -s")
        .examples(&[("xvfb-run -a rm a", "remove a")]),
    wraps("dotenv", 0)
        .value_options("-e -v")
        .examples(&[("dotenv -e .env -- rm a", "remove a")]),
    wraps("strace ltrace", 0)
        .value_options("-e -p -s -u -E -P")
        .output_options("-o --output")
        .examples(&[("strace -f -e trace=file -o a ls", "write a")]),
    group(
        "direnv",
        &[wraps("exec", 1).examples(&[("direnv exec . rm a", "remove a")])],
    ),
    group(
        "mise asdf",
        &[
            custom("exec x", wrappers::after_dashes)
                .examples(&[("mise exec node@22 -- rm a", "remove a")]),
            reads("ls list current which where").examples(&[("mise ls", "")]),
        ],
    ),
];
