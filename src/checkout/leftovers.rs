//! What tools leave in a checkout, for projects whose `.gitignore` doesn't say.

use std::path::Path;

pub fn is_cache_folder(name: &str) -> bool {
    matches!(
        name,
        ".git"
            | ".hg"
            | ".jj"
            | ".svn"
            | ".game-state"
            | "node_modules"
            | "__pycache__"
            | ".pytest_cache"
            | ".mypy_cache"
            | ".ruff_cache"
            | ".hypothesis"
            | ".benchmarks"
            | ".tox"
            | ".nox"
            | ".venv"
            | "htmlcov"
            | ".ipynb_checkpoints"
            | ".nyc_output"
            | ".next"
            | ".nuxt"
            | ".turbo"
            | ".parcel-cache"
            | ".cache"
            | ".gradle"
            | ".idea"
            | ".direnv"
            | ".terraform"
    ) || name.ends_with(".egg-info")
}

/// What is never part of a snapshot. A name that source may also bear needs a second sign.
pub fn is_cache(path: &Path, below_root: &str, is_folder: bool) -> bool {
    let name = below_root.rsplit('/').next().unwrap_or(below_root);
    if !is_folder {
        let hidden = name.starts_with('.')
            && (matches!(name, ".git" | ".coverage" | ".DS_Store" | ".eslintcache")
                || [".coverage.", ".#", ".phasegate-"]
                    .iter()
                    .any(|start| name.starts_with(start))
                || name.ends_with(".swp"));
        return hidden || name.ends_with(".pyc");
    }
    match name {
        "target" => {
            path.join("CACHEDIR.TAG").exists()
                || ["Cargo.toml", "pom.xml"]
                    .iter()
                    .any(|file| path.with_file_name(file).exists())
        }
        "venv" | "env" => path.join("pyvenv.cfg").exists(),
        _ => is_cache_folder(name),
    }
}

const BY_PRODUCT_FILES: &[&str] = &[
    "{Cargo.lock,package-lock.json,uv.lock,poetry.lock,go.sum,Gemfile.lock,nohup.out,a.out,lcov.info}",
    "*.{log,tmp,o,obj,class,profraw,profdata,prof,gcda,gcno,tsbuildinfo,lcov,sqlite,sqlite3,db}",
    "*{junit,coverage,cobertura}*.xml",
    "{TEST-*,report,results,test-report,test-results,test_results}.xml",
    "{coverage,cover,c}.{out,json,txt,html}",
    "*.{snap.new,pending-snap}",
    "*~",
];

const BY_PRODUCT_FOLDERS: &[&str] = &[
    "build",
    "dist",
    "coverage",
    "test-results",
    "test-reports",
    "playwright-report",
];

/// What a build or a test run is likely to have made. It counts as a change only where git tracks it.
pub fn is_by_product(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let folders: Vec<_> = path.split('/').take(4).collect();
    let output_folder = match folders[..] {
        ["packages" | "apps", _, folder, _] | [folder, _, ..] => {
            BY_PRODUCT_FOLDERS.contains(&folder)
        }
        _ => false,
    };
    output_folder
        || BY_PRODUCT_FILES
            .iter()
            .any(|glob| fast_glob::glob_match(glob, name))
}
