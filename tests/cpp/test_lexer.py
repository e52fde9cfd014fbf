import pytest
from hypothesis import given
from hypothesis import strategies as st

from ascend_analyzers.cpp.lexer import TOKEN, blank_comments
from ascend_analyzers.cpp.literals import literal_text

TOKENS = rb"""x _y1 1'000 1e-5f 0x1p+2 .5 'a' '"' '\'' u8'/' "//" "/*" "\"" u8"a" R"(")" R"x()")x" :: -> <<= ## ... ("""
COMMENTS = [b" ", b"\n", b"/**/", b"/* ' \" // \n */", b"// it's /* \n", b"// a \\\n b\n", "/*注释*/".encode()]
TEXT = st.lists(st.sampled_from("/*\"'\\\r\nR()a7 中")).map("".join)


@given(st.lists(st.tuples(st.sampled_from(TOKENS.split()), st.sampled_from(COMMENTS)), max_size=12))
def test_comments_go_and_tokens_keep_their_offsets(pieces):
    text, expected = b"", []
    for token, comment in pieces:
        expected.append((len(text), token))
        text += token + comment
    assert [(match.start(), match[0]) for match in TOKEN.finditer(blank_comments(text))] == expected


@given(TEXT.map(str.encode) | st.binary())
def test_blanking_moves_no_byte(data):
    blanked = blank_comments(data)
    assert all(new in (old, *b" \n") for old, new in zip(data, blanked, strict=True))


@given(TEXT, st.sampled_from([b"\\%03o", b"\\x%x"]))
def test_escapes_spell_any_text(text, escape):
    assert literal_text(b'"%s"' % b"".join(escape % byte for byte in text.encode())) == text


@pytest.mark.parametrize(("token", "text"), [(rb'"\u4e2d\n"', "中\n"), (rb'R"x(\n)x"', "\\n"), (b'"a\\\nb"', "ab")])
def test_literal(token, text):
    assert literal_text(token) == text
