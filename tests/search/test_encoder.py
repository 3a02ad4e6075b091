"""The optional encoder, with the real model."""

import os
import shutil
import subprocess
import sys
from functools import partial

import pytest

from benchmark.rewording import SETS, read_set
from qa_engine.errors import InputError
from qa_engine.search.encoder import FOR_MEMORIES, FOR_PASSAGES, VARIABLE, encoder
from qa_engine.search.paging import search_passages


@pytest.fixture
def semantic(monkeypatch):
    if not os.environ.get("QA_REQUIRE_ENCODER"):  # CI sets it, so that a missing extra fails there
        pytest.importorskip("onnxruntime", reason="needs the `semantic` extra")
    return lambda setting="1": monkeypatch.setenv(VARIABLE, str(setting))


def test_it_orders_by_meaning(semantic, tenant, page):
    tenant.apply(
        [
            page("a.md", "The office kitchen has a machine that makes coffee, and that machine is red."),
            page(
                "b.md", "When your notebook computer is lost or taken by a thief, tell security, who wipe the machine."
            ),
        ]
    )
    words = "someone stole my machine"
    assert [quote.id for quote in search_passages(tenant, words).quotes] == ["a.md", "b.md"]
    semantic()
    assert [quote.id for quote in search_passages(tenant, words).quotes] == ["b.md", "a.md"]


@pytest.mark.parametrize("question", ["Why did we choose Kafka?", "How do I rotate keys?", "Who owns the gateway?"])
def test_no_fact_status_or_reading_depends_on_it(semantic, shop, question):
    plain = shop.ask(question)
    semantic()
    ranked = shop.ask(question)
    for field in ("status", "answers", "reading", "cause"):
        assert getattr(ranked, field) == getattr(plain, field)


def test_a_folder_stands_in_for_the_hub(semantic, tmp_path):
    from huggingface_hub import hf_hub_download

    semantic(tmp_path)
    with pytest.raises(InputError, match="a folder with model"):
        encoder()
    shutil.copy(hf_hub_download(FOR_PASSAGES.name, "tokenizer.json"), tmp_path)
    (tmp_path / "model.onnx").write_text("half a download")
    with pytest.raises(InputError, match="cannot load the model"):
        encoder()
    (tmp_path / "model.onnx").unlink()
    (tmp_path / "model.onnx").symlink_to(hf_hub_download(FOR_PASSAGES.name, "onnx/model.onnx"))
    near, far = encoder().similarities("car", ["automobile", "banana"])
    assert near > 0.7 > far


def test_mpnet_gives_the_cosines_of_its_reference_implementation(semantic):
    """These are from Hugging Face Transformers. The last text is long enough for every kind of distance."""
    semantic()
    texts = ["automobile", "The billing service runs on Postgres.", "one two three, and a long way round again. " * 4]
    assert encoder(FOR_MEMORIES).similarities("Which car is it?", texts) == pytest.approx(
        [0.5859, 0.0007, 0.0883], abs=0.003
    )


def test_the_projection_puts_more_memories_first_than_plain_cosines(semantic):
    semantic()
    from qa_engine.memory.projection import similarities

    model, memories = encoder(FOR_MEMORIES), read_set(SETS[26]).memories
    texts = [each.text for each in memories]
    model.vectors([*texts, *(each.query for each in memories)])  # One batch is far quicker than sixty.

    def firsts(compare):
        cosines = [compare(each.query, texts) for each in memories]
        return sum(row[number] == max(row) for number, row in enumerate(cosines))

    assert firsts(partial(similarities, model)) > firsts(model.similarities)


def test_a_damaged_safetensors_file_is_named(semantic, tmp_path):
    from huggingface_hub import hf_hub_download

    shutil.copy(hf_hub_download(FOR_MEMORIES.name, "tokenizer.json"), tmp_path)
    (tmp_path / "model.safetensors").write_text("half a download")
    semantic(tmp_path)
    with pytest.raises(InputError, match="cannot load the model"):
        encoder(FOR_MEMORIES)


def test_without_the_setting_nothing_of_it_is_imported(shop, qa_env):
    script = (
        "import sys, qa_engine; assert qa_engine.Engine('search-shop').ask('How do I rotate keys?').quotes; "
        "assert not {'onnxruntime', 'huggingface_hub', 'tokenizers', 'numpy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], env=qa_env | {VARIABLE: ""}, check=True)


def test_a_broken_setting_costs_only_the_quotes(semantic, shop, tmp_path):
    plain = shop.ask("How do I rotate keys?")
    semantic(tmp_path)
    answer = shop.ask("How do I rotate keys?")
    assert (answer.status, answer.quotes) == (plain.status, [])
    assert VARIABLE in answer.text
