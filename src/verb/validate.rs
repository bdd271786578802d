use anyhow::Result;

use super::{Answer, Args, Context, slash};
use crate::base::source::{Fault, LoadError};
use crate::base::text;
use crate::game::{self, GameFile, Library, Origin};
use crate::manifest::{MANIFEST, Manifest};
use crate::project::Project;

pub fn run(context: &Context, args: &Args) -> Result<Answer> {
    let (project, library) = (
        context.project,
        Library::of_project(context.project.path(), crate::project::GAMES_FOLDER),
    );
    let mut results = Vec::new();
    match args.word("game") {
        Some(typed) if context.cwd.join(typed).is_file() && typed.contains('.') => {
            results.push((
                typed.to_owned(),
                check_game(project, &GameFile::read(&context.cwd.join(typed), typed)),
            ));
        }
        Some(typed) => {
            let file = library.find(typed)?;
            results.push((file.name.clone(), check_game(project, file)));
        }
        None => {
            results.extend(
                project
                    .has_manifest()
                    .then(|| (MANIFEST.to_owned(), check_manifest(project, &library))),
            );
            for file in library.games() {
                let is_alone = library
                    .find(&file.name)
                    .map_err(|error| LoadError(error.to_string()));
                results.push((
                    file.name.clone(),
                    is_alone.and_then(|file| check_game(project, file)),
                ));
            }
        }
    }
    let is_sound = results.iter().all(|(_, result)| result.is_ok());
    let lines = results
        .into_iter()
        .map(|(name, result)| result.map_or_else(|error| error.0, |()| format!("[ok] {name}")));
    Ok(Answer::done(text::join(lines, "\n")).done_if(is_sound))
}

fn check_game(project: &Project, file: &GameFile) -> Result<(), LoadError> {
    let (source, def) = file.get()?;
    let mut faults = match super::start::vars(project, def, &[])
        .or_else(|_| game::choose(def, &Default::default(), &[]))
    {
        Ok(vars) => game::lint(def, &vars, &crate::project::is_protected),
        Err(error) => vec![Fault::new("vars", error.to_string())],
    };
    if matches!(file.origin, Origin::Project(_)) && slash::of_verb(def.start_command()).is_some() {
        let fault = Fault::new(
            if def.command.is_some() {
                "command"
            } else {
                "name"
            },
            "phasegate has a command of this name",
        );
        faults.push(fault.help("set `command` to another"));
    }
    if faults.is_empty() {
        Ok(())
    } else {
        Err(source.error(&faults))
    }
}

fn check_manifest(project: &Project, library: &Library) -> Result<(), LoadError> {
    let Some(source) = Manifest::source(project.path())? else {
        return Ok(());
    };
    let config = Manifest::parse(&source)?;
    let read = |line: &str| {
        project
            .read_shell_line(line, project.path())
            .unwrap_or_default()
    };
    let mut faults: Vec<_> = config
        .rule
        .iter()
        .enumerate()
        .flat_map(|(index, rule)| rule.faults(index, project.path(), read))
        .collect();
    for (index, program) in config.program.iter().enumerate() {
        faults.extend(
            program
                .faults()
                .into_iter()
                .map(|message| Fault::new(format!("program/{index}"), message)),
        );
    }
    let commands = slash::all(library, &config);
    for (index, own) in config.command.iter().enumerate() {
        let first = commands
            .iter()
            .find(|command| text::same_name(&command.name, &own.name));
        let is_repeat = config.command[..index]
            .iter()
            .any(|earlier| text::same_name(&earlier.name, &own.name));
        if is_repeat
            || first.is_some_and(|command| !matches!(command.target, slash::Target::Own(_)))
        {
            faults.push(Fault::new(
                format!("command/{index}/name"),
                "another command has this name",
            ));
        }
    }
    let declared: Vec<_> = library.defs().flat_map(game::GameDef::var_names).collect();
    let every_game_loads = library.games().iter().all(|file| file.def().is_some());
    for name in config
        .vars
        .keys()
        .filter(|name| every_game_loads && !declared.contains(&name.as_str()))
    {
        let fault = Fault::new(
            format!("vars/{name}"),
            format!("no game has a var `{name}`"),
        );
        faults.extend(
            text::nearest(name, declared.iter().copied())
                .map(|near| fault.help(format!("did you mean `{near}`?"))),
        );
    }
    if faults.is_empty() {
        Ok(())
    } else {
        Err(source.error(&faults))
    }
}
