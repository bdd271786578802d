//! Starts a program: finds its entry, and applies that to the arguments.

use std::path::Path;

use super::entry::{Behavior, Entry, Target};
use super::options::{Grammar, Options, contains_word};
use super::reader::{Outcome, Reader};
use super::table;
use super::value::Value;
use crate::action::WriteScope;

/// A program reached by a path is the listed one only if it lies in a folder with one of these names.
const PROGRAM_FOLDERS: &str = "bin sbin .bin Scripts shims gnubin";

pub struct Call<'a> {
    /// The program and its subcommands so far: `git stash`.
    pub name: &'a str,
    /// What follows them.
    pub args: &'a [Value],
    pub entry: &'a Entry<'a>,
}

impl<'a> Call<'a> {
    pub fn options(&self) -> Options<'a> {
        self.read_options(matches!(
            self.entry.behavior,
            Behavior::Wrap(_) | Behavior::Subcommands(_)
        ))
    }

    /// The options before the first operand.
    pub fn leading_options(&self) -> Options<'a> {
        self.read_options(true)
    }

    fn read_options(&self, in_order: bool) -> Options<'a> {
        let entry = self.entry;
        let value_options = [
            entry.value_options,
            entry.output_options,
            entry.output_folder_options,
            entry.chdir_options,
        ];
        Options::read(
            self.args,
            Grammar {
                value_options: &value_options,
                long_only: entry.long_only,
                in_order,
                attached: "",
            },
        )
    }

    /// The program or subcommand itself: `stash`.
    pub fn verb(&self) -> &'a str {
        self.name.rsplit(' ').next().unwrap_or(self.name)
    }
}

impl Reader<'_> {
    /// Runs a command on behalf of a wrapper.
    pub fn spawn(&mut self, argv: &[Value]) -> Outcome {
        self.in_child_process(|reader| reader.nested(|reader| reader.call(argv)))
    }

    pub fn call(&mut self, argv: &[Value]) -> Outcome {
        let Some((program, args)) = argv.split_first() else {
            return Outcome::SUCCESS;
        };
        if !self.budget.spend_on_text(program.text.len()) {
            return Outcome::EITHER;
        }
        let (folder, name) = program
            .text
            .rsplit_once('/')
            .unwrap_or(("bin", &program.text));
        if program.glob.is_some()
            || program.unknown_part.is_some()
                && (name == program.text || name.contains(['$', '`', '{']))
        {
            self.command(&program.text, args);
            return self.unknown(&program.text);
        }
        let name = name.strip_suffix(".exe").unwrap_or(name);
        if let Some((program, rest)) = self
            .context
            .programs
            .iter()
            .rev()
            .find_map(|own| Some((own, own.after(name, args)?)))
        {
            self.command(
                name,
                table::find(name).map_or(args, |entry| without_globals(entry, args)),
            );
            return program.with_entry(|entry| {
                self.apply(&Call {
                    name: program.name(),
                    args: rest,
                    entry,
                })
            });
        }
        let is_installed = contains_word(
            PROGRAM_FOLDERS,
            folder.rsplit('/').next().unwrap_or_default(),
        );
        let entry =
            table::find(name).filter(|_| is_installed || contains_word(table::BY_ANY_PATH, name));
        self.command(
            name,
            entry.map_or(args, |entry| without_globals(entry, args)),
        );
        let Some(entry) = entry else {
            return self.unknown(&program.text);
        };
        if name != program.text
            && !Path::new(&program.text).has_root()
            && !contains_word(table::BY_ANY_PATH, name)
        {
            self.unknown(&program.text);
        }
        self.apply(&Call { name, args, entry })
    }

    pub fn apply(&mut self, call: &Call) -> Outcome {
        let entry = call.entry;
        // To a shell, `-h` is no call for help.
        let has_short_help =
            !matches!(entry.behavior, Behavior::Custom(_)) || call.name.starts_with("git ");
        if matches!(call.args, [only] if only.is("--help") || only.is("--version") || has_short_help && only.is("-h"))
        {
            return Outcome::SUCCESS;
        }
        if let Behavior::Custom(code) = entry.behavior {
            return code(self, call);
        }
        let args = if matches!(entry.behavior, Behavior::Subcommands(_)) {
            without_toolchain(call.args)
        } else {
            call.args
        };
        let options = Call { args, ..*call }.options();
        if !options.has(entry.chdir_options) {
            return self.act(call, &options);
        }
        self.in_folder(call, &options, |reader| reader.act(call, &options))
    }

    /// Runs in the folder that the entry's `folder` options name, in a scope of its own.
    pub fn in_folder(
        &mut self,
        call: &Call,
        options: &Options,
        run: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        self.in_child_process(|reader| {
            options
                .values(call.entry.chdir_options)
                .for_each(|folder| reader.enter_folder(folder));
            run(reader)
        })
    }

    fn act(&mut self, call: &Call, options: &Options) -> Outcome {
        let entry = call.entry;
        let passed = options
            .before_dashes
            .filter(|_| entry.forwards_options)
            .map(|_| Options::anywhere(options.rest, ""));
        let has = |names: &str| {
            options.has(names) || passed.as_ref().is_some_and(|passed| passed.has(names))
        };
        self.write_outputs(call, options);
        if has(entry.unknown_with) {
            self.unknown(call.name);
        }
        match entry.behavior {
            _ if has(entry.reads_with) => Outcome::EITHER,
            Behavior::Unknown if !has(entry.writes_with) => self.unknown(call.name),
            Behavior::Wrap(after) => self.spawn(options.rest.get(after..).unwrap_or_default()),
            Behavior::Subcommands(subcommands) if !has(entry.writes_with) => {
                self.choose(call, subcommands, options.rest)
            }
            Behavior::Read if !has(entry.writes_with) => Outcome::EITHER,
            _ => self.write_targets(call, options),
        }
    }

    pub fn write_outputs(&mut self, call: &Call, options: &Options) {
        for file in options
            .values(call.entry.output_options)
            .filter(|file| !file.is("-"))
        {
            self.write(call.name, file, WriteScope::File);
        }
        for folder in options.values(call.entry.output_folder_options) {
            self.write(call.name, folder, WriteScope::Tree);
        }
    }

    pub fn choose(&mut self, call: &Call, subcommands: &[Entry], rest: &[Value]) -> Outcome {
        let find = |word: &str| {
            subcommands
                .iter()
                .find(|entry| contains_word(entry.names, word))
        };
        let (word, args) = rest
            .split_first()
            .map_or((".", rest), |(word, args)| (&word.text, args));
        let name = if rest.is_empty() {
            call.name.to_owned()
        } else {
            format!("{} {word}", call.name)
        };
        let is_known = rest.first().is_none_or(|word| word.unknown_part.is_none());
        match find(word)
            .or_else(|| find("*").filter(|_| !rest.is_empty()))
            .filter(|_| is_known)
        {
            Some(entry) => self.apply(&Call {
                name: &name,
                args,
                entry,
            }),
            None if rest.is_empty() || word == "help" => Outcome::EITHER,
            None => self.unknown(&name),
        }
    }

    fn write_targets(&mut self, call: &Call, options: &Options) -> Outcome {
        let files = || options.operands.iter().filter(|operand| !operand.is("-"));
        match call.entry.target {
            Target::Project => {
                return self.unnamed_write_in_project(call.name, call.entry.instead, call.args);
            }
            Target::OperandsOrProject if options.operands.is_empty() => {
                return self.unnamed_write_in_project(call.name, call.entry.instead, call.args);
            }
            Target::OperandsOrProject | Target::Operands => {
                files().for_each(|file| self.write_sources(call, file))
            }
            Target::EachOperand(reach) => options
                .operands
                .iter()
                .for_each(|file| self.write(call.name, file, reach)),
            Target::OperandsAfter(count) => files()
                .skip(count)
                .for_each(|file| self.write(call.name, file, WriteScope::File)),
            Target::WorkingFolder => {
                self.unnamed_write_below(call.name, call.entry.instead, &Value::known("."))
            }
            Target::Operand(place) => {
                let file = options.operands.get(place).filter(|file| !file.is("-"));
                file.iter()
                    .for_each(|file| self.write(call.name, file, WriteScope::File));
            }
        }
        Outcome::SUCCESS
    }

    /// Formatters take folders, and globs of their own, and pick the files themselves.
    pub fn write_sources(&mut self, call: &Call, source: &Value) {
        let pattern = source
            .known_start()
            .find(['*', '{'])
            .into_iter()
            .chain(source.known_start().find("..."))
            .min();
        if let Some(at) = pattern.filter(|_| source.glob.is_none()) {
            let mut files = Value::known(&source.text[..at]);
            files.push(&Value::unknown_name(&source.text[at..]));
            self.unnamed_write_below(call.name, call.entry.instead, &files);
        } else if self.is_folder(source) {
            self.unnamed_write_below(call.name, call.entry.instead, source);
        } else {
            self.write_all(call.name, source);
        }
    }
}

/// The arguments from the subcommand on, for a program that has subcommands.
fn without_globals<'a>(entry: &'a Entry, args: &'a [Value]) -> &'a [Value] {
    if !matches!(entry.behavior, Behavior::Subcommands(_)) && entry.names != "git" {
        return args;
    }
    let rest = Call {
        name: "",
        args: without_toolchain(args),
        entry,
    }
    .leading_options()
    .rest
    .len();
    if rest == 0 {
        args
    } else {
        &args[args.len() - rest..]
    }
}

/// Drops the `+nightly` of `cargo +nightly fmt`.
fn without_toolchain(args: &[Value]) -> &[Value] {
    args.split_first()
        .filter(|(first, _)| first.text.starts_with('+'))
        .map_or(args, |(_, rest)| rest)
}
