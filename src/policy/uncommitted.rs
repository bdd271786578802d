//! What git commands do to the files that aren't committed yet.

use std::path::PathBuf;

use crate::action::{Action, PUSH, Role, Selection};
use crate::checkout::UncommittedFile;

pub fn is_selected(selection: &Selection, file: &UncommittedFile) -> bool {
    let is_of_kind = selection.staged && file.is_staged
        || selection.unstaged && file.is_unstaged
        || selection.untracked && file.is_untracked;
    is_of_kind && selection.reaches(&file.path)
}

/// Which of `files` will still be uncommitted when the call pushes.
pub fn left_out_of_push(mut files: Vec<UncommittedFile>, actions: &[Action]) -> Vec<PathBuf> {
    let commands = actions.iter().filter_map(Action::command);
    for command in commands.take_while(|command| !command.matches(PUSH)) {
        let (Role::Stages(selection) | Role::Commits(selection)) = &command.role else {
            continue;
        };
        let commits = matches!(command.role, Role::Commits(_));
        for file in files.iter_mut().filter(|file| is_selected(selection, file)) {
            file.is_staged = !commits;
            file.is_unstaged &= !selection.unstaged;
            file.is_untracked &= !selection.untracked;
        }
    }
    files.retain(|file| file.is_staged || file.is_unstaged || file.is_untracked);
    files.into_iter().map(|file| file.path).collect()
}
