"""What can be tested without PyTorch or a download."""

import pytest
from cases import Case, load, project_files, split


def test_held_out_sources_are_never_trained_on():
    cases = [Case("a", "input", False, source=name) for name in ("own", "woz2", "xpersona")]
    training, held = split([*cases, *load(project_files())])
    assert {"own", "batch-3"} <= {case.origin for case in training}
    assert not {"woz2", "xpersona", "batch-4"} & {case.origin for case in training}
    assert {case.origin for case in held} == {"woz2", "batch-4"}


def test_a_file_saved_on_windows_reads_like_any_other(tmp_path):
    path = tmp_path / "cases.jsonl"
    path.write_bytes(b'\xef\xbb\xbf{"text": "tea", "expect": "pass"}\r\n\r\n')
    assert load([path]) == [Case("tea", "input", False)]


@pytest.mark.parametrize("line", ["[]", '{"text": 1, "expect": "pass"}', '{"text": "a"}', "tea"])
def test_a_bad_line_is_named(tmp_path, line):
    path = tmp_path / "cases.jsonl"
    path.write_text(f"\n{line}")
    with pytest.raises(SystemExit, match=r"cases\.jsonl:2: expected"):
        load([path])
