//! Programs that run a command on paths that they find or are fed: `find`, `fd` and `xargs`.
//!
//! We don't search. The command is read once, with an unknown path below the folder searched in the
//! place of each result. If the results are all caches, that path lies in a cache.

use super::find_filter::CacheFilter;
use crate::action::WriteScope;
use crate::shell::entry::Call;
use crate::shell::glob::MAX_MATCHES;
use crate::shell::options::{Grammar, Options, contains_word};
use crate::shell::outcome::{Outcome, Status};
use crate::shell::reader::Reader;
use crate::shell::stdin::Stdin;
use crate::shell::value::Value;

const LIST_FIRST: &str = "List the files first, then remove each by name.";

/// The tests of `find` that take a value, and pick some of the files by it.
const FIND_FILTERS: &str = "-name -iname -path -ipath -wholename -iwholename -regex -iregex \
                            -lname -newer -newermt -mtime -mmin -atime -amin -ctime -cmin -size \
                            -perm -user -group -samefile -inum -links";
const FD_VALUE_OPTIONS: &str = "-e -t -E -d -S -j --extension --type --exclude --max-depth --size";
const XARGS_GRAMMAR: Grammar = Grammar {
    value_options: &[
        "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars",
    ],
    attached_value_options: "-i -e -l",
    long_only: false,
    stops_at_operand: true,
};

pub fn find(reader: &mut Reader, call: &Call) -> Outcome {
    let here = [Value::known(".")];
    let (mut roots, mut expression) = split_roots(call.args);
    if roots.is_empty() {
        roots = &here;
    }
    let mut is_filtered = false;
    let mut prints_paths = true;
    let mut filter = CacheFilter::new(reader.context.is_cache_name);
    // For each `-print`, the cache that stands for all that it prints.
    let mut printed = Vec::new();
    while let Some(primary) = expression.split_off_first() {
        if !reader.budget.spend(roots.len()) {
            break;
        }
        filter.read(&primary.text, expression.first());
        match primary.text.as_str() {
            "-print" | "-print0" => printed.push(filter.here()),
            "-delete" => delete(reader, &narrowed(roots, filter.here()), is_filtered),
            "-exec" | "-ok" | "-execdir" | "-okdir" => {
                let (command, rest) = expression.split_at(command_length(expression));
                let enters_folder = primary.text.ends_with("dir");
                let cache = filter.here().filter(|_| !enters_folder);
                exec(reader, &narrowed(roots, cache), command, enters_folder);
                expression = rest;
                prints_paths = false;
                is_filtered = true;
            }
            "-fprint" | "-fprint0" | "-fprintf" | "-fls" => {
                if let Some(file) = expression.split_off_first() {
                    reader.write("find", file, WriteScope::File);
                }
            }
            "-printf" => {
                expression.split_off_first();
                prints_paths = false;
            }
            "-empty" => is_filtered = true,
            // `-type f` alone still takes every file.
            "-type" => is_filtered |= expression.split_off_first().is_some_and(|it| !it.is("f")),
            test if contains_word(FIND_FILTERS, test) => {
                expression.split_off_first();
                is_filtered = true;
            }
            _ => {}
        }
    }
    if printed.is_empty() {
        printed.push(filter.at_end());
    }
    let caches: Option<Vec<String>> = printed.into_iter().collect();
    let cache = caches.and_then(|mut caches| caches.pop());
    match narrowed(roots, cache).as_slice() {
        [root] if prints_paths => Outcome::new(Status::Either, Some(root.unknown_child())),
        _ => Outcome::EITHER,
    }
}

/// The folders searched, or a cache in each if nothing else is picked.
fn narrowed(roots: &[Value], cache: Option<String>) -> Vec<Value> {
    let Some(name) = cache.map(Value::known) else {
        return roots.to_vec();
    };
    roots.iter().map(|root| root.join_path(&name)).collect()
}

/// Splits the arguments of `find` into the folders that it searches and its expression.
fn split_roots(args: &[Value]) -> (&[Value], &[Value]) {
    let is_option = |arg: &&Value| contains_word("-H -L -P -E -x", &arg.text);
    let is_root = |arg: &&Value| !arg.text.starts_with(['-', '(', '!']);
    let args = &args[args.iter().take_while(is_option).count()..];
    args.split_at(args.iter().take_while(is_root).count())
}

fn delete(reader: &mut Reader, roots: &[Value], is_filtered: bool) {
    for root in roots {
        if is_filtered {
            reader.unnamed_write_below("find -delete", LIST_FIRST, &root.unknown_child());
        } else {
            reader.write("find -delete", root, WriteScope::Removal);
        }
    }
}

/// How many of the words after `-exec` are its command. It ends at `;`, or at a `+` after `{}`.
fn command_length(words: &[Value]) -> usize {
    let mut follows_placeholder = false;
    for (index, word) in words.iter().enumerate() {
        if word.is(";") || follows_placeholder && word.is("+") {
            return index;
        }
        follows_placeholder = word.is("{}");
    }
    words.len()
}

fn exec(reader: &mut Reader, roots: &[Value], command: &[Value], enters_folder: bool) {
    for root in roots {
        reader.in_child_process(|reader| {
            let found = if enters_folder {
                reader.enter_folder(root);
                Value::known(".").unknown_child()
            } else {
                root.unknown_child()
            };
            spawn_with_item(reader, command, "{}", &found)
        });
    }
}

pub fn fd(reader: &mut Reader, call: &Call) -> Outcome {
    let is_exec = |arg: &Value| contains_word("-x -X --exec --exec-batch", &arg.text);
    let exec_index = call.args.iter().position(is_exec);
    let own_args = &call.args[..exec_index.unwrap_or(call.args.len())];
    let options = Options::anywhere(own_args, FD_VALUE_OPTIONS);
    let found = match options.operands.as_slice() {
        _ if options.has("--search-path --base-directory") => Value::unknown("{}"),
        [] | [_] => Value::known(".").unknown_child(),
        [_pattern, root] => root.unknown_child(),
        _ => Value::unknown("{}"),
    };
    let Some(exec_index) = exec_index else {
        return Outcome::new(Status::Either, Some(found));
    };
    let placeholder = Value::known("{}");
    let words = &call.args[exec_index + 1..];
    let mut command = Vec::new();
    for word in words.iter().take_while(|word| !word.is(";")) {
        // A path's stem and its parent lie below the same root as the path.
        let word = word.replace("{.}", &placeholder);
        command.push(word.replace("{//}", &placeholder));
    }
    if !command.iter().any(|word| word.text.contains("{}")) {
        command.push(placeholder);
    }
    spawn_with_item(reader, &command, "{}", &found);
    Outcome::EITHER
}

pub fn xargs(reader: &mut Reader, call: &Call) -> Outcome {
    let options = Options::read(call.args, XARGS_GRAMMAR);
    let command = options.rest;
    let placeholder = match options.value("-I -J -i --replace") {
        Some(given) if !given.text.is_empty() => Some(given.text.as_str()),
        _ if options.has("-i --replace") => Some("{}"),
        _ => None,
    };
    let items = match reader.input() {
        Some(_) if options.has("-a -d --arg-file --delimiter") => None,
        Some(input) => split_items(input, placeholder.is_some()),
        None => None,
    };
    let items = items.unwrap_or_else(|| vec![Value::unknown("{}")]);
    if command.is_empty() {
        return Outcome::EITHER;
    }
    reader.in_child_process(|reader| {
        reader.stdin = Stdin::Unknown;
        if let Some(placeholder) = placeholder {
            for item in &items {
                spawn_with_item(reader, command, placeholder, item);
            }
        } else if options.has("-n=1 -L=1") {
            for item in items.chunks(1) {
                if reader.budget.spend(command.len()) {
                    reader.spawn(&[command, item].concat());
                }
            }
        } else {
            reader.spawn(&[command, &items].concat());
        }
        Outcome::EITHER
    })
}

/// The arguments that `xargs` makes of its input, or `None` if they could be anything.
fn split_items(input: Value, by_line: bool) -> Option<Vec<Value>> {
    if input.is_below_known_folder() {
        return Some(vec![input]);
    }
    let text = input.literal()?;
    // `xargs` has quoting rules of its own, which we don't follow.
    if text.contains(['"', '\'', '\\']) {
        return None;
    }
    let separators: &[char] = if by_line {
        &['\n', '\0']
    } else {
        &['\n', '\0', ' ', '\t']
    };
    let words = text.split(separators).filter(|word| !word.is_empty());
    let items: Vec<Value> = words.take(MAX_MATCHES + 1).map(Value::known).collect();
    (1..=MAX_MATCHES).contains(&items.len()).then_some(items)
}

/// Runs `command` with `item` in the place of each `placeholder`.
fn spawn_with_item(
    reader: &mut Reader,
    command: &[Value],
    placeholder: &str,
    item: &Value,
) -> Outcome {
    let mut argv = Vec::new();
    for word in command {
        let word = word.replace(placeholder, item);
        if !reader.budget.spend_on_text(word.text.len()) {
            return Outcome::EITHER;
        }
        argv.push(word);
    }
    reader.spawn(&argv)
}
