//! Python's interpreter, package managers and runners.
//!
//! An install that changes only the environment is of unknown effect. One that changes the manifest
//! or the lock file is a write to the project.

use crate::shell::entry::Target::Operand;
use crate::shell::entry::{Entry, custom, group, reads, unknown, wraps, writes, writes_project};
use crate::shell::programs::runners;

/// With these, uv leaves the lock file alone, and changes only the environment.
const KEEPS_LOCK: &str = "--frozen --locked --check --dry-run";
const KEEP_THE_LOCK: &str = "Add `--locked`, which leaves the lock file alone.";
const UV_OPTIONS: &str = "-p -w --python --with --with-requirements --with-editable --from --extra \
         --group --package --project --env-file --index --index-url";

const PIP: &[Entry] = &[
    reads("list show freeze check tree index inspect debug").examples(&[("pip3 freeze", "")]),
    unknown("install")
        .value_options("-r -c -i -f")
        .output_folder_options("-t --target")
        .reads_with("--dry-run")
        .writes_with("-e --editable")
        .instead("Install without `-e`, or set PYTHONPATH.")
        .examples(&[
            ("pip install a", "unknown"),
            ("pip install -e .", "unnamed in ."),
            ("uv pip install -t x a", "tree x, unknown"),
        ]),
    reads("compile")
        .output_options("-o --output-file")
        .examples(&[("uv pip compile a.in -o a.txt", "write a.txt")]),
];

const UV: &[Entry] = &[
    custom("run", runners::uv_run)
        .value_options(UV_OPTIONS)
        .chdir_options("--directory")
        .examples(&[
            ("uv run --with a black b.py", "write b.py"),
            ("uv run -m black b.py", "write b.py"),
            ("uv run pytest", "unknown"),
        ]),
    writes_project("add remove init").examples(&[("uv add a", "unnamed in .")]),
    custom("sync", runners::install)
        .value_options(UV_OPTIONS)
        .reads_with(KEEPS_LOCK)
        .instead(KEEP_THE_LOCK)
        .examples(&[("uv sync", "unnamed in ."), ("uv sync --frozen", "unknown")]),
    writes_project("lock")
        .reads_with(KEEPS_LOCK)
        .unknown_with(KEEPS_LOCK)
        .instead(KEEP_THE_LOCK)
        .examples(&[("uv lock", "unnamed in .")]),
    writes_project("format")
        .reads_with("--check --diff")
        .examples(&[("uv format --check", "")]),
    reads("tree export")
        .output_options("-o --output-file")
        .examples(&[("uv export -o a", "write a")]),
    group("pip", PIP),
    group(
        "tool",
        &[custom("run", runners::package)
            .value_options(UV_OPTIONS)
            .examples(&[("uv tool run black a", "write a")])],
    ),
    group(
        "python",
        &[reads("list find dir").examples(&[("uv python list", "")])],
    ),
];

pub const ENTRIES: &[Entry] = &[
    custom("python pypy py", runners::python).examples(&[
        ("python3 -V", ""),
        ("python3.12 -u -m black a.py", "write a.py"),
        ("python -m pip list", ""),
        ("python -m pytest -m slow", "unknown"),
        ("python x.py -m black", "unknown"),
        ("python -c 'print(1)'", "unknown"),
    ]),
    writes("json.tool", Operand(1))
        .value_options("--indent")
        .examples(&[
            ("python -m json.tool --indent 2 a", ""),
            ("python -m json.tool a b", "write b"),
        ]),
    group("pip", PIP).value_options("--python"),
    group("uv", UV)
        .value_options("--project --color --config-file")
        .chdir_options("--directory"),
    custom("uvx", runners::package)
        .value_options(UV_OPTIONS)
        .examples(&[("uvx ruff@latest format a", "write a")]),
    group(
        "pipx",
        &[custom("run", runners::package)
            .value_options("--spec --python")
            .examples(&[("pipx run black a", "write a")])],
    ),
    group(
        "poetry pdm pipenv rye hatch pixi",
        &[
            wraps("run", 0)
                .value_options("-e")
                .examples(&[("poetry run black a", "write a")]),
            writes_project("add remove uninstall update lock init fmt")
                .reads_with("--dry-run --check")
                .examples(&[
                    ("poetry add a", "unnamed in ."),
                    ("poetry install", "unknown"),
                ]),
            reads("show check list info graph").examples(&[("poetry show --tree", "")]),
        ],
    )
    .chdir_options("-C --directory"),
    group(
        "conda mamba micromamba",
        &[
            wraps("run", 0)
                .value_options("-n -p --name --prefix")
                .chdir_options("--cwd")
                .examples(&[("conda run -n x rm a", "remove a")]),
            reads("list info search").examples(&[("conda list", "")]),
        ],
    ),
];
