"""The fitting of memory's models, and the file of word vectors."""

import math

import pytest

from qa_engine.memory import vectors
from qa_engine.odds import weigh

numpy = pytest.importorskip("numpy", reason="needs the `semantic` extra")

from benchmark import fit_projection, fit_vectors, fitting  # noqa: E402


def test_the_weights_are_the_log_odds_of_the_examples():
    examples = [({"always": 1.0}, n < 90) for n in range(100)] + [({}, n < 20) for n in range(100)]
    weights = fitting.fit([*examples, ({"rare": 1.0}, False)], lambda _: 0.001)
    assert weigh(weights, {"always": 1.0}) == pytest.approx(math.log(9), abs=0.02)
    assert weigh(weights, {}) == pytest.approx(math.log(20 / 81), abs=0.02)
    assert "rare" not in weights


def test_thresholds():
    scored = [(5.0, True), (4.0, True), (3.0, False), (2.0, True), (1.0, False), (0.5, True)]
    assert [fitting.threshold_for(scored, precision) for precision in (1, 0.75)] == [4.0, 2.0]
    assert fitting.threshold_passing(range(10), 0.2) == 7


def test_the_projection_keeps_what_a_memory_and_its_search_agree_in():
    memories, searches = numpy.random.default_rng(0).normal(size=(2, 2000, 300))
    searches[:, 0] = memories[:, 0]
    weights = numpy.linalg.norm(fit_projection.fit(memories, searches)[:-2], axis=1)
    assert weights[0] > 2 * weights[1:].max()


def test_vectors_are_read_as_they_were_written(tmp_path, monkeypatch, request):
    first, noise = numpy.random.default_rng(0).normal(size=(2, vectors.DIMENSIONS))
    written = {"zz": first, "a": 2 * (first + noise), "é": noise}
    (tmp_path / "file").write_bytes(
        b"".join(sorted(fit_vectors.records(list(written), numpy.array([*written.values()]))))
    )
    monkeypatch.setattr(vectors, "grammar_file", lambda _: tmp_path / "file")
    vectors._records.cache_clear()
    request.addfinalizer(vectors._records.cache_clear)
    zz, a, accented, *absent = map(vectors.word_for.__wrapped__, [*written, "", "b", "ü", "z" * 40])
    assert absent == [None] * 4
    for word, vector in ((a, written["a"]), (accented, noise)):
        true = first @ vector / numpy.linalg.norm(first) / numpy.linalg.norm(vector)
        assert vectors.cosine(zz.direction, word.direction) == pytest.approx(true, abs=0.03)
    assert a.weight / zz.weight == pytest.approx(numpy.linalg.norm(written["a"]) / numpy.linalg.norm(first), rel=0.02)
