import pytest

from qa_engine import precompiled as module
from qa_engine.precompiled import precompiled


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "FOLDER", tmp_path / "kept")
    return tmp_path / "kept"


def test_the_next_process_reads_it_and_shares_its_own_objects():
    first, second = object(), object()
    assert precompiled("x", lambda: [1, first], [first]) == [1, first]
    assert precompiled("x", pytest.fail, [second]) == [1, second]


def test_it_is_built_again_after_damage_or_a_change_of_the_sources(folder, monkeypatch):
    precompiled("x", lambda: "first")
    [path] = folder.iterdir()
    path.write_bytes(path.read_bytes().replace(b"first", b"worst"))
    assert precompiled("x", lambda: "second") == "second"
    monkeypatch.setattr(module, "_sources", lambda: 0)
    assert precompiled("x", lambda: "third") == "third"


def test_a_folder_that_cannot_be_written_only_costs_time(folder):
    folder.touch()
    assert [precompiled("x", lambda n=n: n) for n in (1, 2)] == [1, 2]
