//! What we ask of git. Nothing here writes to a repository.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The repository around a project's root. Paths are relative to that root.
#[derive(Clone, Debug)]
pub struct Git {
    root: PathBuf,
    pub top: PathBuf,
    /// `.git`, or the folder that it names in a linked worktree or a submodule.
    pub folder: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveKind {
    Commit,
    /// A pull, merge, rebase or branch switch: work that was done elsewhere.
    Arrival,
    Other,
}

/// One move of HEAD.
#[derive(Debug)]
pub struct Move {
    pub kind: MoveKind,
    from: Option<String>,
    to: String,
}

impl Git {
    pub fn find(root: &Path) -> Option<Self> {
        root.ancestors().find_map(Self::at).map(|git| Self {
            root: root.to_owned(),
            ..git
        })
    }

    /// The repository whose top is this very folder.
    pub fn at(top: &Path) -> Option<Self> {
        let entry = top.join(".git");
        let folder = if entry.metadata().ok()?.is_dir() {
            entry
        } else {
            let pointer = fs_err::read_to_string(&entry).ok()?;
            crate::base::paths::resolve(top, Path::new(pointer.strip_prefix("gitdir:")?.trim()))
        };
        Some(Self {
            root: top.to_owned(),
            top: top.to_owned(),
            folder,
        })
    }

    /// The folder that all worktrees share.
    pub fn common_folder(&self) -> PathBuf {
        let pointer = fs_err::read_to_string(self.folder.join("commondir")).ok();
        pointer.map_or_else(
            || self.folder.clone(),
            |to| crate::base::paths::resolve(&self.folder, Path::new(to.trim())),
        )
    }

    fn ask(&self, args: &[&str]) -> Option<Vec<u8>> {
        let mut git = Command::new("git");
        git.arg("--no-optional-locks")
            .args(args)
            .current_dir(&self.root)
            .stdin(Stdio::null());
        git.output()
            .ok()
            .filter(|output| output.status.success())
            .map(|output| output.stdout)
    }

    fn ask_list(&self, args: &[&str]) -> Vec<String> {
        let output = self.ask(args).unwrap_or_default();
        String::from_utf8_lossy(&output)
            .split_terminator('\0')
            .map(str::to_owned)
            .collect()
    }

    pub fn head(&self) -> Option<String> {
        // Two small reads answer the usual case in a hundredth of the time that starting git takes.
        let loose = || {
            let head = fs_err::read_to_string(self.folder.join("HEAD")).ok()?;
            let id = match head.strip_prefix("ref: ") {
                Some(branch) => fs_err::read_to_string(self.folder.join(branch.trim())).ok()?,
                None => head,
            };
            Some(id).filter(|id| {
                id.len() >= 40 && id.trim().bytes().all(|byte| byte.is_ascii_hexdigit())
            })
        };
        let asked =
            || String::from_utf8(self.ask(&["rev-parse", "--quiet", "--verify", "HEAD"])?).ok();
        loose().or_else(asked).map(|id| id.trim().to_owned())
    }

    pub fn ignores(&self, path: &str) -> bool {
        self.ask(&["check-ignore", "--quiet", "--", path]).is_some()
    }

    pub(super) fn ignores_root(&self) -> bool {
        self.root != self.top && self.ignores(".")
    }

    pub fn tracked(&self) -> HashSet<String> {
        self.ask_list(&["ls-files", "-z"]).into_iter().collect()
    }

    /// The files, tracked or not, that have one of these attributes set.
    pub fn with_attributes(&self, names: &[&str]) -> HashSet<String> {
        let specs: Vec<_> = names
            .iter()
            .flat_map(|name| [format!(":(attr:{name})"), format!(":(attr:{name}=true)")])
            .collect();
        let args = [
            "ls-files",
            "-z",
            "--cached",
            "--others",
            "--exclude-standard",
            "--",
        ]
        .into_iter();
        self.ask_list(
            &args
                .chain(specs.iter().map(String::as_str))
                .collect::<Vec<_>>(),
        )
        .into_iter()
        .collect()
    }

    pub fn content(&self, commit: &str, path: &str) -> Option<Vec<u8>> {
        self.ask(&["cat-file", "blob", &format!("{commit}:./{path}")])
    }

    /// The files that differ between two commits; from nothing, all of them.
    pub fn differing(&self, from: Option<&str>, to: &str) -> Vec<String> {
        match from {
            Some(from) => self.ask_list(&[
                "diff-tree",
                "-r",
                "-z",
                "--name-only",
                "--relative",
                from,
                to,
            ]),
            None => self.ask_list(&["ls-tree", "-r", "-z", "--name-only", to]),
        }
    }

    /// The tracked files whose working copy isn't what a commit has.
    pub fn differing_from_disk(&self, commit: &str) -> HashSet<String> {
        let args = [
            "-c",
            "diff.autoRefreshIndex=true",
            "diff",
            "-z",
            "--name-only",
            "--no-renames",
            "--relative",
            commit,
            "--",
        ];
        self.ask_list(&args).into_iter().collect()
    }

    /// How HEAD got here from `since`, oldest first, by its reflog. With no reflog, a move counts as a commit.
    pub fn moves_since(&self, since: Option<&str>) -> Vec<Move> {
        let Some(head) = self.head().filter(|head| Some(head.as_str()) != since) else {
            return Vec::new();
        };
        let log = self.ask_list(&[
            "log",
            "--walk-reflogs",
            "--no-show-signature",
            "-z",
            "-n",
            "1000",
            "--format=%H %gs",
            "HEAD",
            "--",
        ]);
        let entries = log
            .iter()
            .map(|entry| entry.split_once(' ').unwrap_or((entry, "")));
        let mut entries: Vec<_> = entries.take_while(|(id, _)| Some(*id) != since).collect();
        if entries.first().is_none_or(|(id, _)| *id != head) {
            entries.insert(0, (&head, ""));
        }
        let mut moves: Vec<Move> = Vec::new();
        for (id, message) in entries.into_iter().rev() {
            let kind = kind_of(message);
            match moves.last_mut() {
                // A rebase is many entries, of which only the ends matter.
                Some(last) if last.kind == kind => id.clone_into(&mut last.to),
                last => {
                    let from = last.map_or(since, |last| Some(&last.to)).map(str::to_owned);
                    moves.push(Move {
                        kind,
                        from,
                        to: id.to_owned(),
                    });
                }
            }
        }
        moves
    }

    /// The files that a pull or a branch switch changed since then, and that nobody has changed further.
    pub fn arrived_since(&self, since: Option<&str>) -> Arrived {
        let mut brought_by = HashMap::new();
        for step in self
            .moves_since(since)
            .into_iter()
            .filter(|step| step.kind == MoveKind::Arrival)
        {
            brought_by.extend(
                self.differing(step.from.as_deref(), &step.to)
                    .into_iter()
                    .map(|path| (path, step.to.clone())),
            );
        }
        let mut edited = HashMap::new();
        brought_by.retain(|path, commit| {
            !edited
                .entry(commit.clone())
                .or_insert_with(|| self.differing_from_disk(commit))
                .contains(path)
        });
        Arrived(brought_by.into_keys().collect())
    }
}

pub struct Arrived(HashSet<String>);

impl Arrived {
    /// A submodule arrives as one path, for all of its files.
    pub fn contains(&self, path: &str) -> bool {
        self.0.contains(path)
            || path
                .match_indices('/')
                .any(|(end, _)| self.0.contains(&path[..end]))
    }
}

fn kind_of(reflog_message: &str) -> MoveKind {
    match reflog_message.split([' ', ':']).next().unwrap_or_default() {
        "pull" | "merge" | "rebase" | "checkout" | "clone" => MoveKind::Arrival,
        "commit" if reflog_message.starts_with("commit (merge)") => MoveKind::Arrival,
        "reset" | "Branch" => MoveKind::Other,
        _ => MoveKind::Commit,
    }
}
