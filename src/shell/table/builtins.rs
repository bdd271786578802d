//! The shell's own commands, and programs whose output can be told from the line.

use crate::shell::builtins;
use crate::shell::entry::{Entry, code, reads, unknown};
use crate::shell::programs::{printers, wrappers};
use crate::shell::reader::{Outcome, Status};

pub const ENTRIES: &[Entry] = &[
    code("cd pushd", builtins::cd).examples(&[
        ("cd src && touch a", "write src/a"),
        ("cd missing; touch a", "write missing/a, write a"),
        ("cd $X && touch a", "blind anywhere"),
    ]),
    code("popd", builtins::popd).examples(&[("pushd src; popd; touch a", "write a")]),
    code("unset", builtins::unset).examples(&[("d=src/; unset d; touch ${d}a", "write a")]),
    code("read mapfile readarray getopts", builtins::read).examples(&[
        ("f=a; read f; touch $f", "blind anywhere"),
        ("find src | while read -r f; do rm \"$f\"; done", "blind src"),
    ]),
    code("set", builtins::set).examples(&[("set -- a b; touch $2", "write b")]),
    code("shift", builtins::shift).examples(&[("set -- a b; shift; touch $1", "write b")]),
    code("eval", builtins::eval).examples(&[("eval 'touch a'", "write a"), ("eval \"$X\"", "unknown")]),
    code("trap", builtins::trap).examples(&[("trap 'rm a' EXIT", "remove a"), ("trap - EXIT", "")]),
    code("command builtin", builtins::command).examples(&[("command rm a", "remove a"), ("command -v rm", "")]),
    code(builtins::DECLARATIONS, builtins::declare).examples(&[("command export f=a; touch $f", "write a")]),
    code("exec", wrappers::exec).examples(&[("exec rm a", "remove a"), ("exec 2>&1", "")]),
    code("exit logout", |_, _| Status::Leaves.into()).examples(&[("cd out || exit 1; touch a", "write out/a")]),
    code("return break continue", |reader, _| reader.jump())
        .examples(&[("f() { cd out || return; touch a; }; f", "write out/a")]),
    code("true :", |_, _| Outcome::SUCCESS).examples(&[("true; : a", "")]),
    code("disown", |reader, _| reader.detach()).examples(&[("disown", "detach")]),
    reads(
        "false test [ let wait jobs type hash alias unalias shopt ulimit umask dirs help history times caller \
         compgen sleep",
    )
    .examples(&[("[ -f a ] && type rm", "")]),
    unknown("source . coproc kill pkill killall").examples(&[("source env.sh", "unknown")]),
    code("echo", printers::echo).examples(&[("echo rm a", ""), ("touch $(echo -n a)", "write a")]),
    code("printf", printers::printf).examples(&[
        ("printf 'rm %s\\n' a b | sh", "remove a, remove b"),
        ("printf -v f %s.rs a; touch $f", "write a.rs"),
    ]),
    code("cat", printers::cat).examples(&[("cat a", ""), ("cat <<< 'rm a' | sh", "remove a")]),
    code("tee", printers::tee).examples(&[("tee -a a b", "write a, write b"), ("tee /dev/stderr", "")]),
    code("pwd", printers::pwd).examples(&[("touch $(cd src && pwd)/a", "write src/a")]),
    code("dirname basename", printers::path_part).examples(&[
        ("touch $(dirname src/lib.rs)/a", "write src/a"),
        ("touch $(basename src/lib.rs .rs)", "write lib"),
        ("touch src/$(basename $X)", "blind src"),
    ]),
    code("realpath readlink", printers::real_path).examples(&[("touch $(realpath src)/a", "write src/a")]),
    code("date", printers::date).valued("-d -r -f -v --date").examples(&[("touch a-$(date +%F).log", "write a-0.log")]),
    code("seq", printers::seq).examples(&[("for i in $(seq 2); do touch a$i; done", "write a1, write a2")]),
    code("mktemp", printers::mktemp).valued("-p --suffix").examples(&[
        ("cd $(mktemp -d) && touch a", "write $TMPDIR/tmp.1/a"),
        ("mktemp a.XXX", "write a.XXX"),
        ("mktemp -d -p src", "folder src/tmp.1"),
    ]),
    code("head tail tac grep egrep fgrep", printers::some_lines)
        .valued("-n -e -f -m -A -B -C")
        .examples(&[("grep -rn rm .", ""), ("find src | grep -v a | head | xargs rm", "blind src")]),
];
