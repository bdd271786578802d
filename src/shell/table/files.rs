//! Programs that make, move, pack and remove files.

use crate::action::WriteScope::{File, Folder, Removal};
use crate::shell::entry::Target::{After, Each, Here, Nth};
use crate::shell::entry::{Entry, code, group, reads, writes};
use crate::shell::programs::{archives, copy, edit};

const UNPACK_ELSEWHERE: &str = "List the archive, or unpack it into a folder outside the project.";

pub const ENTRIES: &[Entry] = &[
    writes("rm rmdir unlink trash trash-put rimraf", Each(Removal))
        .examples(&[("rm -rf src -- -a", "remove src, remove -a"), ("rm src/*.rs", "remove src/lib.rs")]),
    writes("mkdir mkdirp", Each(Folder)).valued("-m --mode").examples(&[
        ("mkdir -p -m 700 a/b", "folder a/b"),
        ("mkdir a && touch $_/b $_/c; rm $_", "folder a, write a/b, write a/c, blind anywhere"),
    ]),
    writes("touch", Each(File)).valued("-d -r -t --date --reference").examples(&[("touch -r a b", "write b")]),
    writes("truncate shred fallocate mkfifo sponge", Each(File))
        .valued("-s -r -n -l -m --size --reference")
        .examples(&[("truncate -s 0 a", "write a")]),
    writes("strip", Each(File)).examples(&[("strip a", "write a")]),
    code("chmod chown chgrp chattr", edit::permissions).examples(&[
        ("chmod +x a", "write a"),
        ("chmod -w a", "write a"),
        ("chown -R me src", "tree src"),
        ("chmod --reference=a b", "write b"),
    ]),
    code("cp", copy::cp).valued("-t -S --target-directory --suffix").examples(&[
        ("cp a b", "write b"),
        ("cp x/a b src", "write src/a, write src/b"),
        ("cp -t src a", "write src/a"),
        ("cp -r src new", "tree new"),
        ("cp -r /x/. src", "tree src"),
        ("cp --parents x/a src", "write src/x/a"),
        ("cp $X src/", "blind src"),
        ("cp $X", "blind anywhere"),
        ("cp -l a /x", "write /x, write a"),
    ]),
    code("mv", copy::mv).valued("-t -S --target-directory --suffix").examples(&[
        ("mv a b", "write b, remove a"),
        ("mv src /x", "tree /x, remove src"),
        ("mv a src", "write src/a, remove a"),
    ]),
    code("install", copy::install)
        .valued("-t -S -m -o -g --target-directory --mode --owner --group")
        .examples(&[("install -Dm 755 a x/b", "write x/b"), ("install -d a b", "folder a, folder b")]),
    code("ln link", copy::ln).valued("-t -S --target-directory").examples(&[
        ("ln -s ../a src/b; touch src/b", "write src/b, write a"),
        ("ln -s src a; ln -sfn /x a", "write a"),
        ("ln -s /x/a", "write a"),
        ("ln a /x", "write /x, write a"),
        ("ln -s $X a", "write a, unknown"),
    ]),
    code("rsync scp", copy::rsync)
        .valued(
            "-e -f -B -T --rsh --filter --exclude --include --exclude-from --include-from --files-from --chmod \
             --link-dest --max-size --min-size --timeout --port --bwlimit",
        )
        .outputs("--log-file")
        .examples(&[
            ("rsync -a /x/ src/ --exclude a", "tree src"),
            ("rsync -a --delete /x/ src", "remove src, tree src"),
            ("rsync README.md src", "write src/README.md"),
            ("rsync -an /x/ src", ""),
            ("scp -P 22 a host:b", "unknown"),
            ("scp host:a .", "write a"),
        ]),
    code("dd", edit::dd).examples(&[("dd if=a bs=1", ""), ("dd if=a of=b", "write b")]),
    code("patch", edit::patch)
        .valued("-p -i -F -z -B -D -V --strip --input")
        .outputs("-o -r --output --reject-file")
        .folder("-d --directory")
        .instead("`patch --dry-run` shows whether it applies.")
        .examples(&[
            ("patch -p1 -i x.diff", "blind ."),
            ("patch -d src", "blind src"),
            ("patch a x.diff", "write a"),
            ("patch -o b a x.diff", "write b"),
            ("patch --dry-run -p1", ""),
        ]),
    code("split csplit", edit::split)
        .valued("-a -b -C -l -n -t -f --prefix --bytes --lines")
        .examples(&[("split -l 9 a", "blind ."), ("split a src/part", "blind src")]),
    writes("rename", After(1)).reads_with("-n --no-act --nono").examples(&[("rename s/a/b/ a", "write a")]),
    code("tar gtar bsdtar", archives::tar).instead(UNPACK_ELSEWHERE).examples(&[
        ("tar tzf a.tgz", ""),
        ("tar -xOf a.tgz b", ""),
        ("tar xf a.tgz", "blind ."),
        ("tar xfC a.tgz src", "blind src"),
        ("tar -czf a.tgz -C src .", "write a.tgz"),
        ("tar cf - src", ""),
        ("tar -cf /x --remove-files a", "write /x, remove a"),
    ]),
    writes("unzip", Here)
        .valued("-P")
        .folder("-d")
        .reads_with("-l -t -p -c -v -z -Z")
        .instead(UNPACK_ELSEWHERE)
        .examples(&[("unzip -l a.zip", ""), ("unzip a.zip", "blind ."), ("unzip -q a.zip -d src", "blind src")]),
    writes("zip", Nth(0))
        .valued("-b -n -t -P")
        .unknown_with("-m --move")
        .examples(&[("zip -r a.zip src", "write a.zip"), ("zip - a", "")]),
    code("gzip gunzip pigz bzip2 bunzip2 xz unxz zstd unzstd", archives::compress)
        .valued("-S -T")
        .outputs("-o")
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
            writes("a u d", Nth(0)).examples(&[("7z a a.7z src", "write a.7z")]),
            writes("x e", Here).folder("-o").instead(UNPACK_ELSEWHERE).examples(&[("7z x a.7z -osrc", "blind src")]),
        ],
    ),
];
