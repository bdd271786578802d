//! Python's interpreter, package managers and runners.

use crate::shell::entry::Target::Nth;
use crate::shell::entry::{Entry, blind, code, group, reads, unknown, wraps, writes};
use crate::shell::programs::runners;

/// With these, uv leaves the lock file alone, and changes only the environment.
const KEEPS_LOCK: &str = "--frozen --locked --check --dry-run";
const UV_OPTIONS: &str = "-p -w --python --with --with-requirements --with-editable --from --extra --group --package \
                          --project --env-file --index --index-url";

const PIP: &[Entry] = &[
    reads("list show freeze check tree index inspect debug").examples(&[("pip3 freeze", "")]),
    unknown("install")
        .valued("-r -c -i -f")
        .output_folders("-t --target")
        .reads_with("--dry-run")
        .writes_with("-e --editable")
        .instead("Install without `-e`, or set PYTHONPATH.")
        .examples(&[
            ("pip install a", "unknown"),
            ("pip install -e .", "blind ."),
            ("uv pip install -t x a", "tree x, unknown"),
        ]),
    reads("compile")
        .outputs("-o --output-file")
        .examples(&[("uv pip compile a.in -o a.txt", "write a.txt")]),
];

const UV: &[Entry] = &[
    code("run", runners::uv_run)
        .valued(UV_OPTIONS)
        .folder("--directory")
        .examples(&[
            ("uv run --with a black b.py", "write b.py"),
            ("uv run -m black b.py", "write b.py"),
            ("uv run pytest", "unknown"),
        ]),
    blind("add remove init").examples(&[("uv add a", "blind .")]),
    blind("sync lock")
        .reads_with(KEEPS_LOCK)
        .unknown_with(KEEPS_LOCK)
        .instead("Add `--locked`, which leaves the lock file alone.")
        .examples(&[("uv lock", "blind ."), ("uv sync --frozen", "unknown")]),
    blind("format")
        .reads_with("--check --diff")
        .examples(&[("uv format --check", "")]),
    reads("tree export")
        .outputs("-o --output-file")
        .examples(&[("uv export -o a", "write a")]),
    group("pip", PIP),
    group(
        "tool",
        &[code("run", runners::package)
            .valued(UV_OPTIONS)
            .examples(&[("uv tool run black a", "write a")])],
    ),
    group(
        "python",
        &[reads("list find dir").examples(&[("uv python list", "")])],
    ),
];

pub const ENTRIES: &[Entry] = &[
    code("python pypy py", runners::python).examples(&[
        ("python3 -V", ""),
        ("python3.12 -u -m black a.py", "write a.py"),
        ("python -m pip list", ""),
        ("python -m pytest -m slow", "unknown"),
        ("python x.py -m black", "unknown"),
        ("python -c 'print(1)'", "unknown"),
    ]),
    writes("json.tool", Nth(1)).valued("--indent").examples(&[
        ("python -m json.tool --indent 2 a", ""),
        ("python -m json.tool a b", "write b"),
    ]),
    group("pip", PIP).valued("--python"),
    group("uv", UV)
        .valued("--project --color --config-file")
        .folder("--directory"),
    code("uvx", runners::package)
        .valued(UV_OPTIONS)
        .examples(&[("uvx ruff@latest format a", "write a")]),
    group(
        "pipx",
        &[code("run", runners::package)
            .valued("--spec --python")
            .examples(&[("pipx run black a", "write a")])],
    ),
    group(
        "poetry pdm pipenv rye hatch pixi",
        &[
            wraps("run", 0)
                .valued("-e")
                .examples(&[("poetry run black a", "write a")]),
            blind("add remove uninstall update lock init fmt")
                .reads_with("--dry-run --check")
                .examples(&[("poetry add a", "blind ."), ("poetry install", "unknown")]),
            reads("show check list info graph").examples(&[("poetry show --tree", "")]),
        ],
    )
    .folder("-C --directory"),
    group(
        "conda mamba micromamba",
        &[
            wraps("run", 0)
                .valued("-n -p --name --prefix")
                .folder("--cwd")
                .examples(&[("conda run -n x rm a", "remove a")]),
            reads("list info search").examples(&[("conda list", "")]),
        ],
    ),
];
