"""Functions and kinds of file, told from layout alone."""

import pytest

from prcite_index.derive.source_code import functions_at, is_prose, is_test, spans_of

SOURCES = {
    "python": "class Pool:\n  def drain(\n    self, limit\n  ) -> None:\n    HERE\n\n  def other(self):\n    pass",
    "c": "static int\ndrain(struct pool *p)\n{\n#ifdef X\n  if (p) {\n    HERE\n  }\n#endif\n}\n\nint other;",
    "go": "func (p *Pool) drain(n int) error {\n\tgo func() {\n\t\tHERE\n\t}()\n}\n\nvar other = 1",
    "rust": "impl Pool {\n    pub(crate) async fn drain<T>(&self) {\n        HERE\n    }\n    const other: u8 = 1;\n}",
    "method": "class P {\n  async drain(n): Promise<T> {\n    run(() => {\n      HERE\n    })\n  }\n  other = 1\n}",
    "arrow": "export const drain = async (\n  limit: number,\n): Promise<void> => {\n  HERE\n}\nconst other = 1",
    "java": "class Pool {\n  public static List<Conn> drain(int n) throws Stuck {\n    HERE\n  }\n  int other;\n}",
    "lua": "function M.drain(limit)\n  HERE\nend\nlocal other = 1",
}


@pytest.mark.parametrize("language", SOURCES)
def test_a_function_holds_its_own_lines_and_no_others(language):
    lines = SOURCES[language].split("\n")
    inside, outside = (next(at for at, line in enumerate(lines, 1) if word in line) for word in ("HERE", "other"))
    (span,) = spans_of("drain", lines)
    assert (inside in span, outside in span) == (True, False)
    assert list(functions_at([inside], lines)) == ["drain"]
    assert "drain" not in functions_at([outside], lines)


@pytest.mark.parametrize(
    "line", ["drain(pool);", "if (drain(pool)) {", "int drain(struct pool *p);", "x = drain(", "drain('a', () => {"]
)
def test_a_call_or_a_declaration_is_no_definition(line):
    assert spans_of("drain", [line, "  1", ")"]) == []


@pytest.mark.parametrize(
    ("path", "test", "prose"),
    [
        ("src/__tests__/a.ts", True, False),
        ("pool_test.go", True, False),
        ("src/a.spec.ts", True, False),
        ("src/PoolTest.java", True, False),
        ("src/latest.py", False, False),
        ("src/history.py", False, False),
        ("CMakeLists.txt", False, False),
        ("CHANGES", False, True),
        ("docs/pool.rst", False, True),
    ],
)
def test_kinds_of_file(path, test, prose):
    assert (is_test(path), is_prose(path)) == (test, prose)
