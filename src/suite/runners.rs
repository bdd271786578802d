//! The test side of each test runner, as data: its tests, what supports them, and its settings.
//!
//! The runner is never guessed from the command, which may be any wrapper. All rows apply to every
//! project, and each row's examples are checked by a test.

use std::sync::LazyLock;

use super::workspace::file_name;
use crate::base::globs::Globs;

struct Runner {
    /// Tests, fixtures, snapshots and helpers.
    tests: &'static [&'static str],
    /// Files that hold nothing but the runner's settings.
    settings: &'static [&'static str],
    /// Files of which only a part is the runner's.
    shared: &'static [(&'static str, SharedPart)],
    /// Paths, and whether each is a test file.
    #[cfg_attr(not(test), expect(dead_code))]
    examples: &'static [(&'static str, bool)],
}

/// The runner's part of a file that also has other uses.
#[derive(Clone, Copy, Debug)]
pub enum SharedPart {
    /// These dotted keys.
    Toml(&'static [&'static str]),
    /// These sections.
    Ini(&'static [&'static str]),
    /// These keys, and the scripts that run tests.
    PackageJson(&'static [&'static str]),
    /// The rules that run tests.
    Recipes,
}

const PYTEST_AND_UNITTEST: Runner = Runner {
    tests: &["test_*.py", "*_test.py", "tests.py", "conftest.py"],
    settings: &["{,.}pytest.{ini,toml}", "tox.ini", "noxfile.py"],
    shared: &[
        ("pyproject.toml", SharedPart::Toml(&["tool.pytest"])),
        ("setup.cfg", SharedPart::Ini(&["tool:pytest"])),
    ],
    examples: &[
        ("shop/test_price.py", true),
        ("conftest.py", true),
        ("src/click/testing.py", false),
    ],
};

const JEST_VITEST_MOCHA_AND_NODE: Runner = Runner {
    tests: &[
        "*.{test,spec,cy,test-d}.*",
        "{test,test-*,*-test}.{js,cjs,mjs,ts,cts,mts}",
        "{__tests__,__mocks__,__snapshots__,__fixtures__}/",
        "{jest,vitest}{.,-}setup.*",
        "setupTests.*",
    ],
    settings: &[
        "{jest,vitest}.config.*",
        "{jest,vitest}.*.config.*",
        "vitest.workspace.*",
        "vite.config.*",
        ".mocharc*",
    ],
    shared: &[("package.json", SharedPart::PackageJson(&["jest", "mocha"]))],
    examples: &[
        ("src/price.test.ts", true),
        ("src/__snapshots__/price.test.js.snap", true),
        ("src/latest.js", false),
    ],
};

const CARGO_TEST_AND_NEXTEST: Runner = Runner {
    tests: &["tests.rs", "*.snap"],
    settings: &["nextest.toml"],
    shared: &[(
        "Cargo.toml",
        SharedPart::Toml(&[
            "test",
            "package.autotests",
            "lib.test",
            "lib.doctest",
            "lib.harness",
            "profile.test",
            "workspace.default-members",
        ]),
    )],
    examples: &[("src/price/tests.rs", true), ("src/lib.rs", false)],
};

const GO_TEST: Runner = Runner {
    tests: &["*_test.go", "testdata/", "*.golden"],
    settings: &[],
    shared: &[],
    examples: &[("price/testdata/a.json", true), ("price/price.go", false)],
};

const ANY_OTHER: Runner = Runner {
    tests: &[
        "{test,tests,Tests,spec,e2e,fixtures,test_data,test-data,cypress}/",
        "{*.Tests,*.UnitTests,*.IntegrationTests}/",
        "{android,common,jvm,ios,js,integration}Test/",
        "*_{test,spec}.*",
        "*{Test,Tests}.{java,kt,cs,php,swift,scala}",
        "*.bats",
        "{testutil,testutils,test_utils,test-utils,test_helpers,test-helpers}/",
        "{testutil,testutils,test_utils,test-utils,test_helper,test_helpers,test-helpers}.*",
        "*.{approved,verified,expected}.*",
        "*.expected",
        "{golden,goldens,cassettes,test_fixtures,test-fixtures,testFixtures}/",
    ],
    settings: &[".rspec", "phpunit.{xml,xml.dist,dist.xml}", "*.runsettings"],
    shared: &[
        ("Makefile", SharedPart::Recipes),
        ("makefile", SharedPart::Recipes),
        ("GNUmakefile", SharedPart::Recipes),
        ("justfile", SharedPart::Recipes),
        ("Justfile", SharedPart::Recipes),
    ],
    examples: &[
        ("tests/data/shipping.json", true),
        ("Shop.Tests/Cart.cs", true),
        ("internal/testutil/want.go", true),
        ("src/test-utils.tsx", true),
        ("docs/testing.md", false),
    ],
};

const RUNNERS: [Runner; 5] = [
    PYTEST_AND_UNITTEST,
    JEST_VITEST_MOCHA_AND_NODE,
    CARGO_TEST_AND_NEXTEST,
    GO_TEST,
    ANY_OTHER,
];

/// Whether a file is, by its name, a test or something that only tests use.
pub fn is_test_file(path: &str) -> bool {
    static GLOBS: LazyLock<Globs> =
        LazyLock::new(|| Globs::anywhere(RUNNERS.iter().flat_map(|runner| runner.tests)));
    GLOBS.matches(path)
}

/// Whether a file is, by its name, a test itself, and no helper or fixture.
pub fn is_named_as_test(path: &str) -> bool {
    const NAMES: [&str; 5] = [
        "test_*.py",
        "tests.{py,rs}",
        "*.{test,spec,cy,test-d}.*",
        "*_{test,spec}.*",
        "*{Test,Tests}.{java,kt,cs,php,swift,scala}",
    ];
    static GLOBS: LazyLock<Globs> = LazyLock::new(|| Globs::anywhere(NAMES.iter()));
    GLOBS.matches(path)
}

pub fn is_settings_file(path: &str) -> bool {
    static GLOBS: LazyLock<Globs> =
        LazyLock::new(|| Globs::anywhere(RUNNERS.iter().flat_map(|runner| runner.settings)));
    GLOBS.matches(path)
}

/// Whether a runner obeys a file of this name without being told to.
pub fn steers_runner(name: &str) -> bool {
    name == "conftest.py" || is_settings_file(name)
}

pub fn shared_part(path: &str) -> Option<SharedPart> {
    let mut shared = RUNNERS.iter().flat_map(|runner| runner.shared);
    let (_, part) = shared.find(|(name, _)| *name == file_name(path))?;
    Some(*part)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn examples_hold() {
        for (path, is_test) in RUNNERS.iter().flat_map(|runner| runner.examples) {
            assert_eq!(is_test_file(path), *is_test, "{path}");
        }
    }

    #[test]
    fn settings_files_are_known_at_any_depth() {
        for path in ["pytest.ini", "a/.pytest.ini", "web/vitest.config.mts"] {
            assert!(is_settings_file(path), "{path}");
        }
        assert!(!is_settings_file("pyproject.toml"));
    }
}
