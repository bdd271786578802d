"""One small project in each language: a cart whose total fails when it is empty."""

from types import SimpleNamespace

PYTHON = SimpleNamespace(
    files={"pyproject.toml": "[project]\nname = 'shop'\nversion = '1'\n[tool.pytest.ini_options]\npythonpath = ['.']\n", "README.md": "A shop.\n"},
    source="cart.py",
    buggy="def total(prices):\n    return prices[0] + sum(prices[1:])\n",
    fixed="def total(prices):\n    return sum(prices)\n",
    tests="tests/test_cart.py",
    old_test="from cart import total\n\ndef test_two():\n    assert total([3, 4]) == 7\n",
    new_test="\ndef test_empty():\n    assert total([]) == 0\n",
    run="python3 -m pytest",
)

NODE = SimpleNamespace(
    files={"package.json": '{"name": "shop", "type": "module", "scripts": {"test": "node --test"}}', "README.md": "A shop.\n"},
    source="cart.js",
    buggy="export const total = (prices) => prices.reduce((a, b) => a + b);\n",
    fixed="export const total = (prices) => prices.reduce((a, b) => a + b, 0);\n",
    tests="test/cart.test.js",
    old_test="import test from 'node:test';\nimport assert from 'node:assert';\nimport { total } from '../cart.js';\n"
    "test('two', () => assert.equal(total([3, 4]), 7));\n",
    new_test="test('empty', () => assert.equal(total([]), 0));\n",
    run="npm test",
)

RUST = SimpleNamespace(
    files={"Cargo.toml": "[package]\nname = 'shop'\nedition = '2021'\n"},
    source="src/lib.rs",
    buggy="pub fn total(prices: &[u32]) -> u32 { prices[0] + prices[1..].iter().sum::<u32>() }\n",
    fixed="pub fn total(prices: &[u32]) -> u32 { prices.iter().sum() }\n",
    tests="tests/cart.rs",
    old_test="#[test]\nfn two() { assert_eq!(shop::total(&[3, 4]), 7); }\n",
    new_test="#[test]\nfn empty() { assert_eq!(shop::total(&[]), 0); }\n",
    run="cargo test",
)

GO = SimpleNamespace(
    files={"go.mod": "module shop\n\ngo 1.19\n"},
    source="cart.go",
    buggy="package shop\n\nfunc Total(prices []int) int { return prices[0] + prices[1] }\n",
    fixed="package shop\n\nfunc Total(prices []int) (sum int) {\n\tfor _, price := range prices {\n\t\tsum += price\n\t}\n\treturn\n}\n",
    tests="cart_test.go",
    old_test='package shop\n\nimport "testing"\n\nfunc TestTwo(t *testing.T) {\n\tif Total([]int{3, 4}) != 7 {\n\t\tt.Fail()\n\t}\n}\n',
    new_test="\nfunc TestEmpty(t *testing.T) {\n\tif Total(nil) != 0 {\n\t\tt.Fail()\n\t}\n}\n",
    run="go test ./...",
)


def green(sample):
    """The bug is there, and no test shows it."""
    return {**sample.files, sample.source: sample.buggy, sample.tests: sample.old_test}


def red(sample):
    return {**green(sample), sample.tests: sample.old_test + sample.new_test}
