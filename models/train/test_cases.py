"""What can be tested without PyTorch or a download."""

import json

import pytest
from cases import Case, load, project_files, split


def test_held_out_sources_are_never_trained_on():
    cases = [Case("a", "input", False, source=name) for name in ("own", "woz2", "xpersona")]
    training, held = split([*cases, *load(project_files())])
    assert {"own", "batch-3"} <= {case.origin for case in training}
    assert not [c for c in training if c.source.startswith(("woz", "xpers", "batch-4"))]
    assert {case.origin for case in held} == {"woz2", "batch-4", "batch-8"}


def test_no_case_of_the_project_is_taken_for_public_text():
    assert not {case.source for case in load(project_files()) if case.is_real}


def test_a_file_saved_on_windows_reads_like_any_other(tmp_path):
    path = tmp_path / "cases.jsonl"
    path.write_bytes(b'\xef\xbb\xbf{"text": "tea", "expect": "pass"}\r\n\r\n')
    assert load([path]) == [Case("tea", "input", False)]


def test_a_dialogue_is_an_answer_after_its_question(tmp_path):
    path = tmp_path / "cases.jsonl"
    turns = [{"role": "assistant", "content": "Allergies?"}, {"role": "user", "content": "Yes"}]
    path.write_text(json.dumps({"messages": turns, "expect": "block"}))
    assert load([path]) == [Case("Yes", "input", True, after="Allergies?")]

    path.write_text(json.dumps({"messages": turns[::-1], "expect": "block"}))
    with pytest.raises(SystemExit, match="two messages"):
        load([path])


@pytest.mark.parametrize("line", ["[]", '{"text": 1, "expect": "pass"}', '{"text": "a"}', "tea"])
def test_a_bad_line_is_named(tmp_path, line):
    path = tmp_path / "cases.jsonl"
    path.write_text(f"\n{line}")
    with pytest.raises(SystemExit, match=r"cases\.jsonl:2: expected"):
        load([path])
