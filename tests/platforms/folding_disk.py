"""Mounts a folder as macOS's disks behave: names keep their spelling, and any spelling finds them.

Usage: folding_disk.py FOLDER MOUNT_POINT. It runs until it gets SIGTERM.
"""

import os
import sys
import unicodedata

from fuse import FUSE, Operations


def folded(name):
    return unicodedata.normalize("NFD", name).casefold()


class FoldingDisk(Operations):
    use_ns = True

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, operation, path, *args):
        return super().__call__(operation, self.stored(path), *args)

    def stored(self, path):
        stored = self.folder
        for name in filter(None, (path or "").split("/")):
            entries = {folded(entry): entry for entry in os.listdir(stored)}
            stored = os.path.join(stored, entries.get(folded(name), name))
        return stored

    chmod = staticmethod(os.chmod)
    mkdir = staticmethod(os.mkdir)
    open = staticmethod(os.open)
    readlink = staticmethod(os.readlink)
    rmdir = staticmethod(os.rmdir)
    unlink = staticmethod(os.unlink)

    def getattr(self, path, handle=None):
        stat = os.lstat(path)
        fields = ["st_mode", "st_nlink", "st_size", "st_uid", "st_gid", "st_ino"]
        times = {name: getattr(stat, f"{name}_ns") for name in ["st_mtime", "st_ctime"]}
        return {name: getattr(stat, name) for name in fields} | times

    def readdir(self, path, handle):
        return [".", "..", *os.listdir(path)]

    def create(self, path, mode):
        return os.open(path, os.O_RDWR | os.O_CREAT, mode)

    def read(self, path, size, offset, handle):
        return os.pread(handle, size, offset)

    def write(self, path, data, offset, handle):
        return os.pwrite(handle, data, offset)

    def truncate(self, path, length, handle=None):
        os.truncate(path, length)

    def release(self, path, handle):
        os.close(handle)

    def rename(self, path, new):
        os.rename(path, self.stored(new))

    def link(self, path, existing):
        os.link(self.stored(existing), path)

    def symlink(self, path, target):
        os.symlink(target, path)


if __name__ == "__main__":
    folder, mount_point = sys.argv[1:]
    # Two spellings are two entries to the kernel, so it must not remember either.
    uncached = {"attr_timeout": 0, "entry_timeout": 0}
    FUSE(FoldingDisk(folder), mount_point, foreground=True, nothreads=True, **uncached)
