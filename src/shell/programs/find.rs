//! Programs that run a command on paths that they find or are fed.

use crate::action::WriteScope;
use crate::shell::dispatch::Call;
use crate::shell::effects::MAX_MATCHES;
use crate::shell::options::{Grammar, Options, contains_word};
use crate::shell::reader::{Outcome, Reader};
use crate::shell::stdin::Stdin;
use crate::shell::value::Value;

const LIST_FIRST: &str = "List the files first, then remove each by name.";
/// Tests that take a value, and pick some of the files by it.
const FILTERS: &str = "-name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -newer -newermt -mtime \
                       -mmin -atime -amin -ctime -cmin -size -perm -user -group -samefile -inum -links";

pub fn find(reader: &mut Reader, call: &Call) -> Outcome {
    let args = &call.args[call
        .args
        .iter()
        .take_while(|arg| contains_word("-H -L -P -E -x", &arg.text))
        .count()..];
    let count = args
        .iter()
        .take_while(|arg| !arg.text.starts_with(['-', '(', '!']))
        .count();
    let (here, (roots, mut rest)) = ([Value::known(".")], args.split_at(count));
    let roots = if roots.is_empty() { &here } else { roots };
    let (mut picks_some, mut prints_paths) = (false, true);
    while let Some(arg) = rest
        .split_off_first()
        .filter(|_| reader.budget.spend(roots.len()))
    {
        match arg.text.as_str() {
            "-delete" if picks_some => {
                roots.iter().for_each(|root| {
                    reader.unnamed_write_below("find -delete", LIST_FIRST, &root.unknown_child())
                });
            }
            "-delete" => roots
                .iter()
                .for_each(|root| reader.write("find -delete", root, WriteScope::Removal)),
            "-exec" | "-ok" | "-execdir" | "-okdir" => {
                let ends = |at: &usize| {
                    rest[*at].is(";") || rest[*at].is("+") && *at > 0 && rest[at - 1].is("{}")
                };
                let (command, after) =
                    rest.split_at((0..rest.len()).find(ends).unwrap_or(rest.len()));
                for root in roots {
                    reader.in_child_process(|reader| {
                        if arg.text.ends_with("dir") {
                            reader.enter_folder(root);
                        }
                        let found = if arg.text.ends_with("dir") {
                            here[0].unknown_child()
                        } else {
                            root.unknown_child()
                        };
                        run_with(reader, command, "{}", &found)
                    });
                }
                (rest, prints_paths, picks_some) = (after, false, true);
            }
            "-fprint" | "-fprint0" | "-fprintf" | "-fls" => {
                rest.split_off_first()
                    .iter()
                    .for_each(|file| reader.write("find", file, WriteScope::File));
            }
            "-printf" => (rest, prints_paths) = (rest.get(1..).unwrap_or_default(), false),
            "-empty" => picks_some = true,
            "-type" => picks_some |= rest.split_off_first().is_some_and(|kind| !kind.is("f")),
            test if contains_word(FILTERS, test) => {
                (rest, picks_some) = (rest.get(1..).unwrap_or_default(), true)
            }
            _ => {}
        }
    }
    let output = if let ([root], true) = (roots, prints_paths) {
        Some(root.unknown_child())
    } else {
        None
    };
    Outcome {
        output,
        ..Outcome::EITHER
    }
}

pub fn fd(reader: &mut Reader, call: &Call) -> Outcome {
    let start = call
        .args
        .iter()
        .position(|arg| contains_word("-x -X --exec --exec-batch", &arg.text));
    let (own, command) = call.args.split_at(start.unwrap_or(call.args.len()));
    let options = Options::anywhere(
        own,
        "-e -t -E -d -S -j --extension --type --exclude --max-depth --size",
    );
    let found = match options.operands.as_slice() {
        _ if options.has("--search-path --base-directory") => Value::unknown("{}"),
        [] | [_] => Value::known(".").unknown_child(),
        [_, root] => root.unknown_child(),
        _ => Value::unknown("{}"),
    };
    let Some(command) = command.get(1..) else {
        return Outcome {
            output: Some(found),
            ..Outcome::EITHER
        };
    };
    let plain = |arg: &Value| {
        ["{.}", "{//}"].iter().fold(arg.clone(), |arg, mark| {
            arg.replace(mark, &Value::known("{}"))
        })
    };
    let mut command: Vec<Value> = command
        .iter()
        .take_while(|arg| !arg.is(";"))
        .map(plain)
        .collect();
    if !command.iter().any(|arg| arg.text.contains("{}")) {
        command.push(Value::known("{}"));
    }
    run_with(reader, &command, "{}", &found);
    Outcome::EITHER
}

pub fn xargs(reader: &mut Reader, call: &Call) -> Outcome {
    let value_options =
        &["-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars"];
    let options = Options::read(
        call.args,
        Grammar {
            value_options,
            attached: "-i -e -l",
            in_order: true,
            long_only: false,
        },
    );
    let mark = options
        .value("-I -J -i --replace")
        .map(|mark| mark.text.as_str())
        .filter(|mark| !mark.is_empty());
    let mark = mark.or(options.has("-i --replace").then_some("{}"));
    let input = reader
        .input()
        .filter(|_| !options.has("-a -d --arg-file --delimiter"));
    let items = items(input, mark.is_some());
    if options.rest.is_empty() {
        return Outcome::EITHER;
    }
    reader.in_child_process(|reader| {
        reader.stdin = Stdin::Unknown;
        match mark {
            Some(mark) => items
                .iter()
                .for_each(|item| _ = run_with(reader, options.rest, mark, item)),
            None if options.has("-n=1 -L=1") => {
                for item in items.chunks(1) {
                    if reader.budget.spend(options.rest.len()) {
                        reader.spawn(&[options.rest, item].concat());
                    }
                }
            }
            None => _ = reader.spawn(&[options.rest, &items].concat()),
        }
        Outcome::EITHER
    })
}

/// The arguments that xargs makes of its input.
fn items(input: Option<Value>, by_line: bool) -> Vec<Value> {
    let known = input.and_then(|input| {
        let Some(unknown_part) = input.unknown_part else {
            let words = input.text.split(|letter| {
                matches!(letter, '\n' | '\0') || !by_line && matches!(letter, ' ' | '\t')
            });
            let words: Vec<Value> = words
                .filter(|word| !word.is_empty())
                .take(MAX_MATCHES + 1)
                .map(Value::known)
                .collect();
            let is_plain =
                (1..=MAX_MATCHES).contains(&words.len()) && !input.text.contains(['"', '\'', '\\']);
            return is_plain.then_some(words);
        };
        unknown_part.bounded.then(|| vec![input])
    });
    known.unwrap_or_else(|| vec![Value::unknown("{}")])
}

fn run_with(reader: &mut Reader, command: &[Value], mark: &str, item: &Value) -> Outcome {
    let fill = |arg: &Value| {
        let arg = arg.replace(mark, item);
        reader.budget.spend_on_text(arg.text.len()).then_some(arg)
    };
    let command: Vec<Value> = command.iter().map_while(fill).collect();
    reader.spawn(&command)
}
