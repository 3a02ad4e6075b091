import pytest

from qa_engine.errors import InputError
from qa_engine.text import check_encoding, decode


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *(("Zoë 山田", each) for each in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        *((each, "cp1252") for each in ("José García", "Søren Kjær", "João Gonçalves", "Seán O’Neill", "Iñaki Muñoz")),
        ("Łukasz Dvořák", "cp1250"),
        ("Иван Петров", "cp1251"),
        *((each, "cp1252") for each in ("Chloé Martin", "Niccolò Rossi")),
        ("山田太郎 さくら", "cp932"),
    ],
)
def test_a_short_sheet_in_a_common_encoding(name, encoding):
    decoded = decode(f"Name,Team\r\n{name},Core\r\nAda Obi,Core\r\n".encode(encoding), "a.csv")
    assert decoded.text == f"Name,Team\n{name},Core\nAda Obi,Core\n"
    assert decoded.is_unicode == encoding.startswith("utf")


def test_one_name_among_many_in_plain_ascii():
    text = "Name,Team\n" + "Ada Obi,Core\n" * 300 + "Małgorzata Wójcik,Core\n"
    assert decode(text.encode("cp1250"), "a.csv").text == text


@pytest.mark.parametrize("text", ["a" * 300_000 + "é", "a\x08é", "a+AOk-b ~{ab~}", "# coding: latin-1\né"])
def test_utf_8_is_never_taken_for_anything_else(text):
    assert decode(text.encode(), "a.txt").text == text


def test_colour_codes_and_the_end_mark_of_dos_are_dropped():
    assert decode(b'\x1b[1;37m[\x1b[m"a"]\x1a', "a.json").text == '["a"]'


def test_the_users_word_overrules_and_is_checked():
    assert decode("Jānis".encode("cp1257"), "a.csv", "cp1257").text == "Jānis"
    with pytest.raises(InputError, match=r"a\.csv, line 2: this is not valid UTF-8"):
        decode(b"a\n\xe9", "a.csv", "utf-8")
    with pytest.raises(InputError, match="not a text file"):
        decode(bytes(range(32)) * 4, "a.csv")
    for name in ("klingon", "base64", "\0"):
        with pytest.raises(InputError, match="is not an encoding"):
            check_encoding(name)
