//! Starts a program: finds its entry, and applies that to the arguments.

use std::path::Path;

use super::entry::{Does, Entry, Target};
use super::options::{Grammar, Options, lists};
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
        self.read_options(matches!(self.entry.does, Does::Wrap(_) | Does::Choose(_)))
    }

    /// The options before the first operand.
    pub fn leading_options(&self) -> Options<'a> {
        self.read_options(true)
    }

    fn read_options(&self, in_order: bool) -> Options<'a> {
        let entry = self.entry;
        let valued = [
            entry.valued,
            entry.outputs,
            entry.output_folders,
            entry.folder,
        ];
        Options::read(
            self.args,
            Grammar {
                valued: &valued,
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
        self.apart(|reader| reader.nested(|reader| reader.call(argv)))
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
            || program.gap.is_some() && (name == program.text || name.contains(['$', '`', '{']))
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
        let is_installed = lists(
            PROGRAM_FOLDERS,
            folder.rsplit('/').next().unwrap_or_default(),
        );
        let entry = table::find(name).filter(|_| is_installed || lists(table::BY_ANY_PATH, name));
        self.command(
            name,
            entry.map_or(args, |entry| without_globals(entry, args)),
        );
        let Some(entry) = entry else {
            return self.unknown(&program.text);
        };
        if name != program.text
            && !Path::new(&program.text).has_root()
            && !lists(table::BY_ANY_PATH, name)
        {
            self.unknown(&program.text);
        }
        self.apply(&Call { name, args, entry })
    }

    pub fn apply(&mut self, call: &Call) -> Outcome {
        let entry = call.entry;
        // To a shell, `-h` is no call for help.
        let has_short_help = !matches!(entry.does, Does::Code(_)) || call.name.starts_with("git ");
        if matches!(call.args, [only] if only.is("--help") || only.is("--version") || has_short_help && only.is("-h"))
        {
            return Outcome::SUCCESS;
        }
        if let Does::Code(code) = entry.does {
            return code(self, call);
        }
        let args = if matches!(entry.does, Does::Choose(_)) {
            without_toolchain(call.args)
        } else {
            call.args
        };
        let options = Call { args, ..*call }.options();
        if !options.has(entry.folder) {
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
        self.apart(|reader| {
            options
                .values(call.entry.folder)
                .for_each(|folder| reader.enter_folder(folder));
            run(reader)
        })
    }

    fn act(&mut self, call: &Call, options: &Options) -> Outcome {
        let entry = call.entry;
        let passed = options
            .before_dashes
            .filter(|_| entry.passes_on)
            .map(|_| Options::anywhere(options.rest, ""));
        let has = |names: &str| {
            options.has(names) || passed.as_ref().is_some_and(|passed| passed.has(names))
        };
        self.outputs(call, options);
        if has(entry.unknown_with) {
            self.unknown(call.name);
        }
        match entry.does {
            _ if has(entry.reads_with) => Outcome::EITHER,
            Does::Unknown if !has(entry.writes_with) => self.unknown(call.name),
            Does::Wrap(after) => self.spawn(options.rest.get(after..).unwrap_or_default()),
            Does::Choose(subcommands) if !has(entry.writes_with) => {
                self.choose(call, subcommands, options.rest)
            }
            Does::Read if !has(entry.writes_with) => Outcome::EITHER,
            _ => self.write_targets(call, options),
        }
    }

    pub fn outputs(&mut self, call: &Call, options: &Options) {
        for file in options
            .values(call.entry.outputs)
            .filter(|file| !file.is("-"))
        {
            self.write(call.name, file, WriteScope::File);
        }
        for folder in options.values(call.entry.output_folders) {
            self.write(call.name, folder, WriteScope::Tree);
        }
    }

    pub fn choose(&mut self, call: &Call, subcommands: &[Entry], rest: &[Value]) -> Outcome {
        let find = |word: &str| subcommands.iter().find(|entry| lists(entry.names, word));
        let (word, args) = rest
            .split_first()
            .map_or((".", rest), |(word, args)| (&word.text, args));
        let name = if rest.is_empty() {
            call.name.to_owned()
        } else {
            format!("{} {word}", call.name)
        };
        let is_known = rest.first().is_none_or(|word| word.gap.is_none());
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
                return self.blind_in_project(call.name, call.entry.instead, call.args);
            }
            Target::Sources if options.operands.is_empty() => {
                return self.blind_in_project(call.name, call.entry.instead, call.args);
            }
            Target::Sources | Target::Files => {
                files().for_each(|file| self.write_sources(call, file))
            }
            Target::Each(reach) => options
                .operands
                .iter()
                .for_each(|file| self.write(call.name, file, reach)),
            Target::After(count) => files()
                .skip(count)
                .for_each(|file| self.write(call.name, file, WriteScope::File)),
            Target::Here => self.blind_below(call.name, call.entry.instead, &Value::known(".")),
            Target::Nth(place) => {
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
            files.push(&Value::some_name(&source.text[at..]));
            self.blind_below(call.name, call.entry.instead, &files);
        } else if self.is_folder(source) {
            self.blind_below(call.name, call.entry.instead, source);
        } else {
            self.write_all(call.name, source);
        }
    }
}

/// The arguments from the subcommand on, for a program that has subcommands.
fn without_globals<'a>(entry: &'a Entry, args: &'a [Value]) -> &'a [Value] {
    if !matches!(entry.does, Does::Choose(_)) && entry.names != "git" {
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
