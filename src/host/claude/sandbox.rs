//! The placeholders of Claude Code's Bash sandbox.
//!
//! The sandbox keeps a command from creating certain files by mounting `/dev/null` over them. While
//! any command runs, each mount point is an empty, read-only file in the folder that the session
//! started in. They come and go by themselves, so they are no part of the code.

const IN_STARTING_FOLDER: [&str; 11] = [
    ".bash_profile",
    ".bashrc",
    ".gitconfig",
    ".gitmodules",
    ".idea",
    ".mcp.json",
    ".profile",
    ".ripgreprc",
    ".vscode",
    ".zprofile",
    ".zshrc",
];

const IN_CLAUDE_FOLDER: [&str; 12] = [
    "agents",
    "commands",
    "hooks",
    "launch.json",
    "loop.md",
    "output-styles",
    "routines",
    "scheduled_tasks.json",
    "settings.json",
    "settings.local.json",
    "skills",
    "workflows",
];

/// The session may have started in any folder, so only the end of the path counts.
pub fn is_placeholder_name(path: &str) -> bool {
    let mut from_end = path.rsplit('/');
    let name = from_end.next().unwrap_or_default();
    IN_STARTING_FOLDER.contains(&name)
        || from_end.next() == Some(".claude") && IN_CLAUDE_FOLDER.contains(&name)
}
