//! The tree that the budget is measured from. To count added lines it is enough to keep four bytes of hash a line.

use std::collections::BTreeMap;
use std::io::{BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use imara_diff::{Algorithm, Diff, InternedInput};

use crate::base::disk;
use crate::checkout::{Change, Hash, Snapshot};

/// A path, its hash, and where its lines start in the pack and how many they are.
type Entry<'a> = (&'a str, Hash, u64, u32);

pub struct Baseline {
    /// A list of [`Entry`], in order of path.
    index: Vec<u8>,
    /// Where each entry starts, for searching.
    starts: std::cell::OnceCell<Vec<usize>>,
    folder: PathBuf,
}

impl Baseline {
    pub fn open(folder: &Path) -> Result<Self> {
        Ok(Self {
            index: disk::optional(fs_err::read(folder.join("index")))?.unwrap_or_default(),
            starts: Default::default(),
            folder: folder.to_owned(),
        })
    }

    fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let mut rest = self.index.as_slice();
        std::iter::from_fn(move || {
            let (entry, after) = postcard::take_from_bytes(rest).ok()?;
            rest = after;
            Some(entry)
        })
    }

    fn entry(&self, path: &str) -> Option<Entry<'_>> {
        let all = self.starts.get_or_init(|| {
            let mut rest = self.index.as_slice();
            let next = || {
                postcard::take_from_bytes::<Entry>(rest)
                    .ok()
                    .map(|(_, after)| self.index.len() - std::mem::replace(&mut rest, after).len())
            };
            std::iter::from_fn(next).collect()
        });
        let at = |start: &usize| postcard::from_bytes::<Entry>(&self.index[*start..]).ok();
        at(&all[all
            .binary_search_by(|start| at(start).map(|entry| entry.0).cmp(&Some(path)))
            .ok()?])
    }

    pub fn hash(&self, path: &str) -> Option<Hash> {
        self.entry(path).map(|entry| entry.1)
    }

    pub fn changes_to(&self, now: &Snapshot) -> Vec<Change> {
        now.changes_from(self.entries().map(|(path, hash, ..)| (path, hash)))
    }

    /// Takes these files, each a path, its hash (`None` if it is gone) and its content, into the baseline.
    pub fn take(
        &mut self,
        files: impl Iterator<Item = (String, Option<Hash>, Option<Vec<u8>>)>,
    ) -> Result<()> {
        fs_err::create_dir_all(&self.folder)?;
        let pack = fs_err::OpenOptions::new()
            .append(true)
            .create(true)
            .open(self.folder.join("lines"))?;
        let mut end = pack.metadata()?.len();
        let mut pack = BufWriter::new(pack);
        let mut entries: BTreeMap<_, _> = self
            .entries()
            .map(|(path, hash, start, lines)| (path.to_owned(), (hash, start, lines)))
            .collect();
        for (path, hash, content) in files {
            let Some(hash) = hash else {
                entries.remove(&path);
                continue;
            };
            let lines = line_hashes(&content.unwrap_or_default());
            pack.write_all(lines.as_flattened())?;
            entries.insert(path, (hash, end, u32::try_from(lines.len())?));
            end += lines.len() as u64 * 4;
        }
        pack.flush()?;
        let write = |index, (path, (hash, start, lines)): (&String, &(Hash, u64, u32))| {
            postcard::to_extend(&(path, hash, start, lines), index)
        };
        (self.index, self.starts) = (
            entries.iter().try_fold(Vec::new(), write)?,
            Default::default(),
        );
        Ok(disk::write(&self.folder.join("index"), &self.index)?)
    }

    /// The lines that `content` adds to the baseline's file, and those that it removes.
    pub fn compare(&self, path: &str, content: &[u8]) -> Result<(u32, u32)> {
        let mut before = Vec::new();
        if let Some((_, _, start, lines)) = self.entry(path) {
            before.resize(lines as usize, [0; 4]);
            let mut pack = fs_err::File::open(self.folder.join("lines"))?;
            pack.seek(SeekFrom::Start(start))?;
            pack.read_exact(before.as_flattened_mut()).context(
                "the budget's baseline is damaged; `phasegate budget reset` starts afresh",
            )?;
        }
        let mut input = InternedInput::default();
        input.update_before(before.into_iter());
        input.update_after(line_hashes(content).into_iter());
        let diff = Diff::compute(Algorithm::Myers, &input);
        Ok((diff.count_additions(), diff.count_removals()))
    }
}

/// Line endings make no difference, and a binary file has no lines.
fn line_hashes(content: &[u8]) -> Vec<[u8; 4]> {
    let text = disk::decode(content);
    if text.contains('\0') {
        return Vec::new();
    }
    text.lines()
        .map(|line| crc32fast::hash(line.as_bytes()).to_le_bytes())
        .collect()
}
