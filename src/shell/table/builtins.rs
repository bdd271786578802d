//! The shell's own commands, and programs whose output can be told from the line.
//!
//! Most of them write nothing. They are here because they change what later words of the line mean.

use crate::shell::entry::{Entry, custom, reads, unknown};
use crate::shell::outcome::Outcome;
use crate::shell::programs::{builtins, printers, wrappers};
use crate::shell::variables::DECLARATIONS;

pub const ENTRIES: &[Entry] = &[
    custom("cd pushd", builtins::cd).examples(&[
        ("cd src && touch a", "write src/a"),
        ("cd missing; touch a", "write missing/a, write a"),
        ("cd $X && touch a", "unnamed anywhere"),
    ]),
    custom("popd", builtins::popd).examples(&[("pushd src; popd; touch a", "write a")]),
    custom("unset", builtins::unset).examples(&[("d=src/; unset d; touch ${d}a", "write a")]),
    custom("read mapfile readarray getopts", builtins::read).examples(&[
        ("f=a; read f; touch $f", "unnamed anywhere"),
        (
            "find src | while read -r f; do rm \"$f\"; done",
            "unnamed in src",
        ),
    ]),
    custom("set", builtins::set).examples(&[("set -- a b; touch $2", "write b")]),
    custom("shift", builtins::shift).examples(&[("set -- a b; shift; touch $1", "write b")]),
    custom("eval", builtins::eval)
        .examples(&[("eval 'touch a'", "write a"), ("eval \"$X\"", "unknown")]),
    custom("trap", builtins::trap)
        .examples(&[("trap 'rm a' EXIT", "remove a"), ("trap - EXIT", "")]),
    custom("command builtin", builtins::command)
        .examples(&[("command rm a", "remove a"), ("command -v rm", "")]),
    custom(DECLARATIONS, builtins::declare)
        .examples(&[("command export f=a; touch $f", "write a")]),
    custom("exec", wrappers::exec).examples(&[("exec rm a", "remove a"), ("exec 2>&1", "")]),
    custom("exit logout", |_, _| Outcome::EXITS)
        .examples(&[("cd out || exit 1; touch a", "write out/a")]),
    custom("return break continue", |reader, _| reader.exit_early())
        .examples(&[("f() { cd out || return; touch a; }; f", "write out/a")]),
    custom("true :", |_, _| Outcome::SUCCESS).examples(&[("true; : a", "")]),
    custom("disown", |reader, _| reader.detach()).examples(&[("disown", "detach")]),
    reads(
        "false test [ let wait jobs type hash alias unalias shopt ulimit umask dirs help \
         times caller compgen sleep",
    )
    .examples(&[("[ -f a ] && type rm", "")]),
    custom("history fc", builtins::history)
        .value_options("-d")
        .examples(&[
            ("history 5; history -r a; history -w", ""),
            ("history -w a", "write a"),
            ("fc -W a", "write a"),
            ("fc -s", "unknown"),
            ("HISTFILE=a; history -a", "write a"),
        ]),
    unknown("source . coproc kill pkill killall").examples(&[("source env.sh", "unknown")]),
    custom("echo", printers::echo)
        .examples(&[("echo rm a", ""), ("touch $(echo -n a)", "write a")]),
    custom("printf", printers::printf).examples(&[
        ("printf 'rm %s\\n' a b | sh", "remove a, remove b"),
        ("printf -v f %s.rs a; touch $f", "write a.rs"),
    ]),
    custom("cat", printers::cat).examples(&[("cat a", ""), ("cat <<< 'rm a' | sh", "remove a")]),
    custom("tee", printers::tee)
        .examples(&[("tee -a a b", "write a, write b"), ("tee /dev/stderr", "")]),
    custom("pwd", printers::pwd).examples(&[("touch $(cd src && pwd)/a", "write src/a")]),
    custom("dirname basename", printers::path_part).examples(&[
        ("touch $(dirname src/lib.rs)/a", "write src/a"),
        ("touch $(basename src/lib.rs .rs)", "write lib"),
        ("touch src/$(basename $X)", "unnamed in src"),
    ]),
    custom("realpath readlink", printers::real_path)
        .examples(&[("touch $(realpath src)/a", "write src/a")]),
    custom("date", printers::date)
        .value_options("-d -r -f -v --date")
        .examples(&[("touch a-$(date +%F).log", "write a-0.log")]),
    custom("seq", printers::seq).examples(&[(
        "for i in $(seq 2); do touch a$i; done",
        "write a1, write a2",
    )]),
    custom("mktemp", printers::mktemp)
        .value_options("-p --suffix")
        .examples(&[
            ("cd $(mktemp -d) && touch a", "write $TMPDIR/tmp.1/a"),
            ("mktemp a.XXX", "write a.XXX"),
            ("mktemp -d -p src", "folder src/tmp.1"),
        ]),
    custom("head tail tac grep egrep fgrep", printers::line_filter)
        .value_options("-n -e -f -m -A -B -C")
        .examples(&[
            ("grep -rn rm .", ""),
            ("find src | grep -v a | head | xargs rm", "unnamed in src"),
        ]),
];
