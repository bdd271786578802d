//! Turns a walk into a snapshot, reading only the files whose `stat` has changed.

use std::path::Path;

use super::walk::{self, Found};
use super::{Hash, Snapshot, Tree};
use crate::base::disk;
use crate::base::platform::{self, Stat};

/// A larger file counts by its size and time.
const MAX_HASHED_BYTES: u64 = 64 << 20;

/// A file this fresh could change again within one tick of the file system's clock, so its hash isn't remembered.
const FRESH_NS: i64 = 2_000_000_000;

/// Reading small files from disk is half waiting, so one thread per core would leave a small machine idle.
const MIN_READERS: usize = 8;

type Entry<'a> = (&'a str, Stat, Hash);

pub fn take_snapshot(tree: &Tree) -> Snapshot {
    let trusted_before = chrono::Utc::now().timestamp_nanos_opt().unwrap_or_default() - FRESH_NS;
    let stored = fs_err::read(tree.shelf.stat_cache()).unwrap_or_default();
    let cached: Vec<Entry> = postcard::from_bytes(&stored).unwrap_or_default();
    let found = walk::walk(tree, !(1..1000).contains(&cached.len()));

    let mut cursor = cached.iter().peekable();
    let mut recall = |file: &Found| {
        while cursor
            .next_if(|(path, ..)| *path < file.name.as_str())
            .is_some()
        {}
        cursor
            .next_if(|(path, ..)| *path == file.name)
            .filter(|(_, stat, _)| *stat == file.stat)
            .map(|entry| entry.2)
    };
    let mut hashes: Vec<_> = found.iter().map(&mut recall).collect();
    let unknown: Vec<_> = hashes
        .iter_mut()
        .zip(&found)
        .filter(|(hash, _)| hash.is_none())
        .collect();
    let settled = |file: &Found| file.stat.changed_ns < trusted_before;
    // Writing the cache costs about as much as reading one file in two hundred.
    let worth_saving: u64 = unknown
        .iter()
        .filter(|(_, file)| settled(file))
        .map(|(_, file)| 1 + file.stat.size / 16_384)
        .sum();
    hash_all(&tree.root, unknown);

    let entries = || found.iter().zip(hashes.iter().flatten());
    if worth_saving > found.len() as u64 / 200 {
        let kept: Vec<Entry> = entries()
            .filter(|(file, _)| settled(file))
            .map(|(file, hash)| (&*file.name, file.stat, *hash))
            .collect();
        // Without the cache the next look is only slower.
        postcard::to_stdvec(&kept)
            .ok()
            .and_then(|bytes| disk::write(&tree.shelf.stat_cache(), &bytes).ok());
    }
    Snapshot::new(entries().map(|(file, hash)| (file.name.as_str(), *hash)))
}

fn hash_all(root: &Path, mut files: Vec<(&mut Option<Hash>, &Found)>) {
    let work = |files: &mut [(&mut Option<Hash>, &Found)]| {
        for (slot, file) in files {
            **slot = Some(hash(&file.path(root), file.stat, file.is_link));
        }
    };
    if files.len() < 64 {
        return work(&mut files);
    }
    let share = files.len().div_ceil(
        std::thread::available_parallelism()
            .map_or(1, usize::from)
            .max(MIN_READERS),
    );
    std::thread::scope(|scope| {
        for files in files.chunks_mut(share) {
            scope.spawn(|| work(files));
        }
    });
}

/// One file's hash, as a snapshot would have it.
pub fn hash_file(path: &Path) -> Option<Hash> {
    let metadata = path
        .symlink_metadata()
        .ok()
        .filter(|metadata| metadata.is_file() || metadata.is_symlink())?;
    Some(hash(path, platform::stat(&metadata), metadata.is_symlink()))
}

fn hash(path: &Path, stat: Stat, is_link: bool) -> Hash {
    let mut hasher = blake3::Hasher::new();
    hasher.update(&[u8::from(is_link), u8::from(stat.executable && !is_link)]);
    let read = if is_link {
        path.read_link()
            .map(|target| hasher.update(target.as_os_str().as_encoded_bytes()))
            .is_ok()
    } else {
        stat.size <= MAX_HASHED_BYTES
            && std::fs::File::open(path)
                .and_then(|file| hasher.update_reader(file))
                .is_ok()
    };
    if read {
        hasher.finalize().into()
    } else {
        Hash::of(format!("{} {}", stat.size, stat.modified_ns).as_bytes())
    }
}
