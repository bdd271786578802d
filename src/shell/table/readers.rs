//! Programs that read, search and filter, and the options by which they write after all.
//!
//! These make up most lines, so a missing name here means that harmless work is watched.

use crate::shell::entry::Target::{Operand, Operands, OperandsAfter};
use crate::shell::entry::{Entry, custom, reads, unknown, writes};
use crate::shell::programs::{awk, edit, find, sed};

pub const ENTRIES: &[Entry] = &[
    reads(
        "ls dir vdir eza exa lsd stat file du df dust wc nl od hexdump strings more bat \
         batcat cut paste join comm tr rev fold fmt pr column expand unexpand tsort \
         numfmt expr bc dc factor yes cmp diff diff3 colordiff delta difft diffstat look",
    )
    .examples(&[("ls -la src | wc -l", ""), ("diff -u a b", "")]),
    reads(
        "md5sum md5 sha1sum sha224sum sha256sum sha384sum sha512sum shasum b2sum b3sum \
         cksum sum base32 basenc zcat zgrep zless bzcat xzcat zstdcat zipinfo nm objdump \
         readelf ldd otool size c++filt addr2line",
    )
    .examples(&[("sha256sum a", "")]),
    reads(
        "which whereis whoami who id groups uname hostname nproc uptime free ps \
         pgrep pidof pstree top lsof ss netstat printenv locale tty tput clear getconf \
         getent lscpu lsblk lsb_release sw_vers vmstat iostat cal man tldr apropos whatis \
         locate namei getfacl lsattr uuidgen sync ping dig nslookup host pbcopy pbpaste \
         envsubst",
    )
    .examples(&[("ps aux | grep node", "")]),
    reads("jq gojq jaq gron ag ack tokei scc cloc").examples(&[("jq '.a > 1' package.json", "")]),
    reads("rg")
        .value_options("-e -g -r -t -T")
        .unknown_with("--pre")
        .examples(&[("rg -o a -r b", ""), ("rg --pre x a", "unknown")]),
    reads("sort")
        .value_options("-k -t -S -T")
        .output_options("-o --output")
        .unknown_with("--compress-program")
        .examples(&[("sort -to a", ""), ("sort -uo b a", "write b")]),
    reads("shuf iconv base64 less")
        .value_options("-f -t -n")
        .output_options("-o --output")
        .examples(&[("iconv -f l1 -o b a", "write b")]),
    reads("tree")
        .value_options("-I -L -P")
        .output_options("-o")
        .examples(&[("tree -L 2", ""), ("tree -o a", "write a")]),
    reads("xmllint")
        .long_only()
        .output_options("-o -output --output")
        .examples(&[("xmllint -noout a", "")]),
    writes("uniq", Operand(1))
        .value_options("-f -s -w")
        .examples(&[("uniq -f 1 a", ""), ("uniq a b", "write b")]),
    writes("xxd", Operand(1))
        .value_options("-c -g -l -s -o -n -len -cols -seek")
        .examples(&[("xxd -l 16 a", ""), ("xxd -r a b", "write b")]),
    custom("sed gsed", sed::run).examples(&[
        ("sed -n '/w x/p;s/a/w b/' a", ""),
        ("sed -Ei s/a/b/ a b", "write a, write b"),
        ("sed -i.bak -e 1d a", "write a, write a.bak"),
        ("sed -i '' 1d a", "write a"),
        ("sed -i .old 1d a", "write a, write a.old"),
        ("sed -i -e 1d .env", "write .env"),
        ("sed -n '/x/I,+2{w b\n}' a", "write b"),
        ("sed 's|[|]|y|gw b' a", "write b"),
        ("sed '1i w b' a", ""),
        ("sed 's/a/b/w /dev/stdout' a", ""),
        ("sed 's/a/b/e' a", "unknown"),
        ("sed -f script a", "unknown"),
    ]),
    custom("awk gawk mawk nawk", awk::run).examples(&[
        (
            "awk '$1 > 2 { print ($2 > 3), \"a > b\" } /x|y/ || $3 > 1' a",
            "",
        ),
        ("awk '{ if ($1 / 2 > 1) print; if ($2 > 1) n++ }' a", ""),
        ("awk '{ print > \"/dev/stderr\" }' a", ""),
        ("awk '{ print $1 >> \"b\" }' a", "write b"),
        ("awk '{ print > $1 \".txt\" }' a", "unnamed anywhere"),
        ("awk '{ print > \"src/\" $1 }' a", "unnamed in src"),
        ("awk -v out=b '{ print > out }' a", "write b"),
        ("gawk -i inplace 1 n=1 a", "write a"),
        ("awk '{ system(\"ls\") }'", "unknown"),
        ("awk '{ print | \"sh\" }'", "unknown"),
    ]),
    custom("find gfind bfs", find::find).examples(&[
        ("find . -name -delete -o -exec grep -l a {} +", ""),
        ("find src -name '*.o' -delete", "unnamed in src"),
        ("find -L src -type f -delete", "remove src"),
        ("find src -exec cp {} {}.bak \\;", "unnamed in src"),
        (
            "find src -exec sh -c 'rm \"$1\"' _ {} \\;",
            "unnamed in src",
        ),
        (
            "find src -type f -name '*.pyc' -delete",
            "unnamed in src/x.pyc",
        ),
        (
            "find . -name __pycache__ -prune -print0 | xargs -0 rm -r",
            "unnamed in __pycache__",
        ),
        (
            "find . \\( -name '*.pyc' -o -name __pycache__ \\) -exec rm -r {} +",
            "unnamed in __pycache__",
        ),
        (
            "find . -path ./a -prune -o -name '*.pyc' -delete",
            "unnamed in x.pyc",
        ),
        (
            "find . \\( -name '*.pyc' -o -name '*.py' \\) -delete",
            "unnamed in .",
        ),
        ("find . ! -name '*.pyc' -delete", "unnamed in ."),
        ("find . -name __pycache__ -prune -o -delete", "unnamed in ."),
        ("find . -name '*.pyc' -o -name a | xargs rm", "unnamed in ."),
        ("find . -print -name '*.pyc' | xargs rm", "unnamed in ."),
        ("find . -name '*.pyc' -execdir rm a \\;", "remove a"),
        ("find . -fprint a", "write a"),
    ]),
    custom("fd fdfind", find::fd).examples(&[
        ("fd -e rs -x wc -l", ""),
        ("fd -e o . src -X rm", "unnamed in src"),
    ]),
    custom("yq", edit::yq)
        .value_options("-o -p -I --indent --from-file")
        .examples(&[
            ("yq -o json .a a.yml", ""),
            ("yq -i .a=1 a.yml", "write a.yml"),
            ("yq eval .a=1 -i a.yml", "write a.yml"),
        ]),
    custom("perl ruby", edit::one_liner).examples(&[
        ("perl -ne print a", "unknown"),
        ("perl -Mstrict -Ilib x.pl -i a", "unknown"),
        (
            "perl -0777 -pi.bak -e s/a/b/ a",
            "write a, write a.bak, unknown",
        ),
        ("ruby -i -pe x a", "write a, unknown"),
    ]),
    custom("ed ex vi vim nvim nano emacs micro hx", edit::editor)
        .value_options("-c -S -u -i --cmd --eval -f -l")
        .examples(&[("vim -es -c wq +1 a", "write a, unknown")]),
    writes("sd", OperandsAfter(2))
        .value_options("-f -n")
        .reads_with("-p --preview")
        .examples(&[("sd a b", ""), ("sd a b c", "write c"), ("sd -p a b c", "")]),
    writes("dos2unix unix2dos", Operands)
        .reads_with("-i --info")
        .examples(&[("dos2unix a", "write a")]),
    unknown("pandoc dot")
        .value_options("-f -t -T")
        .output_options("-o --output")
        .examples(&[("dot -Tsvg -o a", "write a, unknown")]),
    unknown("openssl")
        .long_only()
        .output_options("-out -keyout")
        .examples(&[("openssl genrsa -out a", "write a, unknown")]),
];
