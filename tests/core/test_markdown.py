from ascend_analyzers.core.markdown import block, file_link


def test_text_cannot_close_its_block():
    assert block(["a", "```"]) == "````text\na\n```\n````"


def test_only_a_saved_file_is_linked(tmp_path):
    path = tmp_path / "a b.cpp"
    assert file_link("a", str(path), 3) == f"[a]({path.as_uri()}#L3)"
    assert file_link("a", "untitled:1", 3) == "a"
