"""The layout check fails when it should. It needs only the standard library."""

import tempfile
import unittest
from pathlib import Path

from layout import PACKAGES, Package, faults

CORE, PYTHON, JS = PACKAGES


def check(package: Package, files: dict[str, str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, package.path)
        for name in package.layers.replace(">", "").split():
            (root / name).mkdir(parents=True)
        for name, source in files.items():
            (root / name).parent.mkdir(exist_ok=True)
            (root / name).write_text(source)
        return "\n".join(faults(Path(folder), package))


class Layout(unittest.TestCase):
    def test_imports_that_run_down_pass(self) -> None:
        for package, name, source in [
            (CORE, "turn/a.rs", "//! [`crate::ffi`]\nuse crate::{gate::{Gate, wire}, text};"),
            (CORE, "turn/a.rs", "use super::b;"),
            (PYTHON, "turn/_a.py", "from ..ffi import _core\nfrom .._native import Verdict"),
            (JS, "turn/a.ts", 'import { call } from "../ffi/core.js";'),
        ]:
            assert check(package, {name: source}) == "", source

    def test_an_upward_import_fails(self) -> None:
        for package, name, source in [
            (CORE, "gate/a.rs", "use crate::turn::Turn;"),
            (CORE, "gate/a.rs", "use crate::{\n    text::{a, b},\n    turn::Turn,\n};"),
            (CORE, "gate/a.rs", "fn f() -> crate::Scrubber {}"),
            (CORE, "gate/mod.rs", "use super::turn::Turn;"),
            (PYTHON, "turn/_a.py", "def f():\n    from ..api._gate import Gate"),
            (PYTHON, "turn/_a.py", "from .. import Gate"),
            (PYTHON, "turn/_a.py", "import paritygate.wire"),
            (JS, "turn/a.ts", 'import type { Gate } from "../api/gate.js";'),
            (JS, "turn/a.ts", 'import { Gate } from "paritygate";'),
        ]:
            assert "imports upward" in check(package, {name: source}), source

    def test_a_cycle_within_a_layer_fails(self) -> None:
        files = {"audit/a.rs": "use crate::guard::a;", "guard/a.rs": "use crate::audit::a;"}
        assert "these import each other: audit, guard" in check(CORE, files)

    def test_a_loose_file_or_an_unknown_folder_fails(self) -> None:
        for package, name in [(CORE, "util.rs"), (PYTHON, "_util.py"), (JS, "util/a.ts")]:
            assert "in none of the package's folders" in check(package, {name: ""}), name
