//! Programs that make, move, pack and remove files.
//!
//! Their targets are on the line, except for what comes out of an archive or a diff.

use crate::action::WriteScope::{File, Folder, Removal};
use crate::shell::entry::Target::{EachOperand, Operand, OperandsAfter, WorkingFolder};
use crate::shell::entry::{Entry, custom, group, reads, writes};
use crate::shell::programs::{archives, copy, edit};

const UNPACK_ELSEWHERE: &str = "List the archive, or unpack it into a folder outside the project.";

pub const ENTRIES: &[Entry] = &[
    writes(
        "rm rmdir unlink trash trash-put rimraf",
        EachOperand(Removal),
    )
    .examples(&[
        ("rm -rf src -- -a", "remove src, remove -a"),
        ("rm src/*.rs", "remove src/lib.rs"),
    ]),
    writes("mkdir mkdirp", EachOperand(Folder))
        .value_options("-m --mode")
        .examples(&[
            ("mkdir -p -m 700 a/b", "folder a/b"),
            (
                "mkdir a && touch $_/b $_/c; rm $_",
                "folder a, write a/b, write a/c, unnamed anywhere",
            ),
        ]),
    writes("touch", EachOperand(File))
        .value_options("-d -r -t --date --reference")
        .examples(&[("touch -r a b", "write b")]),
    writes("truncate shred fallocate mkfifo sponge", EachOperand(File))
        .value_options("-s -r -n -l -m --size --reference")
        .examples(&[("truncate -s 0 a", "write a")]),
    writes("strip", EachOperand(File)).examples(&[("strip a", "write a")]),
    custom("chmod chown chgrp chattr", edit::permissions).examples(&[
        ("chmod +x a", "write a"),
        ("chmod -w a", "write a"),
        ("chown -R me src", "tree src"),
        ("chmod --reference=a b", "write b"),
    ]),
    custom("cp", copy::cp)
        .value_options("-t -S --target-directory --suffix")
        .examples(&[
            ("cp a b", "write b"),
            ("cp x/a b src", "write src/a, write src/b"),
            ("cp -t src a", "write src/a"),
            ("cp -r src new", "tree new"),
            ("cp -r /x/. src", "tree src"),
            ("cp --parents x/a src", "write src/x/a"),
            ("cp $X src/", "unnamed in src"),
            ("cp $X", "unnamed anywhere"),
            ("cp -l a /x", "write /x, write a"),
        ]),
    custom("mv", copy::mv)
        .value_options("-t -S --target-directory --suffix")
        .examples(&[
            ("mv a b", "write b, remove a"),
            ("mv src /x", "tree /x, remove src"),
            ("mv a src", "write src/a, remove a"),
        ]),
    custom("install", copy::install)
        .value_options("-t -S -m -o -g --target-directory --mode --owner --group")
        .examples(&[
            ("install -Dm 755 a x/b", "write x/b"),
            ("install -d a b", "folder a, folder b"),
        ]),
    custom("ln link", copy::ln)
        .value_options("-t -S --target-directory")
        .examples(&[
            ("ln -s ../a src/b; touch src/b", "write src/b, write a"),
            ("ln -s src a; ln -sfn /x a", "write a"),
            ("ln -s /x/a", "write a"),
            ("ln a /x", "write /x, write a"),
            ("ln -s $X a", "write a, unknown"),
        ]),
    custom("rsync scp", copy::rsync)
        .value_options(
            "-e -f -B -T --rsh --filter --exclude --include --exclude-from --include-from \
         --files-from --chmod --link-dest --max-size --min-size --timeout --port \
         --bwlimit",
        )
        .output_options("--log-file")
        .examples(&[
            ("rsync -a /x/ src/ --exclude a", "tree src"),
            ("rsync -a --delete /x/ src", "remove src, tree src"),
            ("rsync README.md src", "write src/README.md"),
            ("rsync -an /x/ src", ""),
            ("scp -P 22 a host:b", "unknown"),
            ("scp host:a .", "write a"),
        ]),
    custom("dd", edit::dd).examples(&[("dd if=a bs=1", ""), ("dd if=a of=b", "write b")]),
    custom("patch", edit::patch)
        .value_options("-p -i -F -z -B -D -V --strip --input")
        .output_options("-o -r --output --reject-file")
        .chdir_options("-d --directory")
        .instead("`patch --dry-run` shows whether it applies.")
        .examples(&[
            ("patch -p1 -i x.diff", "unnamed in ."),
            ("patch -d src", "unnamed in src"),
            ("patch a x.diff", "write a"),
            ("patch -o b a x.diff", "write b"),
            ("patch --dry-run -p1", ""),
        ]),
    custom("split csplit", edit::split)
        .value_options("-a -b -C -l -n -t -f --prefix --bytes --lines")
        .examples(&[
            ("split -l 9 a", "unnamed in ."),
            ("split a src/part", "unnamed in src"),
        ]),
    writes("rename", OperandsAfter(1))
        .reads_with("-n --no-act --nono")
        .examples(&[("rename s/a/b/ a", "write a")]),
    custom("tar gtar bsdtar", archives::tar)
        .instead(UNPACK_ELSEWHERE)
        .examples(&[
            ("tar tzf a.tgz", ""),
            ("tar -xOf a.tgz b", ""),
            ("tar xf a.tgz", "unnamed in ."),
            ("tar xfC a.tgz src", "unnamed in src"),
            ("tar -czf a.tgz -C src .", "write a.tgz"),
            ("tar cf - src", ""),
            ("tar -cf /x --remove-files a", "write /x, remove a"),
        ]),
    writes("unzip", WorkingFolder)
        .value_options("-P")
        .chdir_options("-d")
        .reads_with("-l -t -p -c -v -z -Z")
        .instead(UNPACK_ELSEWHERE)
        .examples(&[
            ("unzip -l a.zip", ""),
            ("unzip a.zip", "unnamed in ."),
            ("unzip -q a.zip -d src", "unnamed in src"),
        ]),
    custom("zip", archives::zip)
        .value_options("-b -n -t -P")
        .examples(&[
            ("zip -r a.zip src", "write a.zip"),
            ("zip -m a.zip b", "write a.zip, remove b"),
            ("zip - a", ""),
        ]),
    custom(
        "gzip gunzip pigz bzip2 bunzip2 xz unxz zstd unzstd",
        archives::compress,
    )
    .value_options("-S -T")
    .output_options("-o")
    .reads_with("-c -l -t --stdout --to-stdout --list --test")
    .examples(&[
        ("gzip -dc a.gz", ""),
        ("gzip a", "write a.gz, remove a"),
        ("xz -dk a.xz", "write a"),
        ("zstd a -o b", "write b"),
        ("gzip -r src", "tree src"),
    ]),
    group(
        "7z 7za 7zz",
        &[
            reads("l t").examples(&[("7z l a.7z", "")]),
            writes("a u d", Operand(0)).examples(&[("7z a a.7z src", "write a.7z")]),
            writes("x e", WorkingFolder)
                .chdir_options("-o")
                .instead(UNPACK_ELSEWHERE)
                .examples(&[("7z x a.7z -osrc", "unnamed in src")]),
        ],
    ),
];
