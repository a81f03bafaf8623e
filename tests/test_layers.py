"""What the import contracts in pyproject.toml cannot say."""

import ast
import sys

from support import ROOT


def test_the_engine_needs_only_the_standard_library():
    imported = {
        name.partition(".")[0]
        for path in (ROOT / "khfs_ref").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in (
            [node.module] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]
        )
    }
    assert imported - sys.stdlib_module_names == {"khfs_ref"}
