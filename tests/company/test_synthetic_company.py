import hashlib
import json
import tomllib
from collections import Counter
from dataclasses import asdict
from itertools import islice

import pytest
from qa_engine.synthetic_company.core import CORE

from benchmark.truth import Truth
from qa_engine.errors import InputError
from qa_engine.grammar_files import grammar_file
from qa_engine.naming import name_key, words_of
from qa_engine.schema import parse_schema
from qa_engine.synthetic_company import MAX_SCALE, generate, words

SEEDS = [1, 2, 3, 42, -7]
SIZES = {"Person": 48, "Team": 6, "Project": 8, "Document": 32, "Ticket": 48, "ChatThread": 20, "Decision": 8}
PRICING = "decision:adopt-usage-based-pricing-for-atlas"


def digest(records):
    return hashlib.sha256(json.dumps([asdict(record) for record in records]).encode()).hexdigest()[:16]


@pytest.fixture(scope="module")
def large():
    return Truth(generate(1, 40))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("scale", [1, 3])
def test_sizes(seed, scale):
    labels = Counter(record.labels[0] for record in generate(seed, scale) if hasattr(record, "labels"))
    assert labels == {label: size * scale for label, size in {**SIZES, "Topic": 28}.items()}


def test_a_seed_gives_the_same_records_in_every_release():
    # The frozen questions' gold answers, and those of every other set on this company, rest on these very records.
    assert digest(generate(1, 3)) == "1e3f4038719126d7"
    assert digest(generate(2)) != digest(generate(1))


def test_a_smaller_scale_is_a_prefix_of_a_larger_one():
    small = list(generate(5, 2))
    assert list(islice(generate(5, 9), len(small))) == small


@pytest.mark.parametrize("seed", SEEDS)
def test_the_core_is_fixed(seed):
    truth = Truth(generate(seed))
    assert truth.walk(PRICING, "<HAS_DECISION") == {"project:atlas"}
    assert truth.walk(PRICING, "MADE_BY") == {"person:dana-whitlock", "person:leila-marchetti"}
    assert truth.walk(PRICING, "DOCUMENTED_IN") == {"document:metered-plans-proposal"}
    assert truth.get("project:beacon", "launch") is None
    assert all(truth.get(node, "rationale") and truth.walk(node, "DOCUMENTED_IN") for node in truth.all("Decision"))


def test_it_keeps_to_the_built_in_schema_and_uses_all_of_the_company_part(large):
    schema, small = parse_schema(""), Truth(generate())
    label_of = {node.id: node.labels[0] for node in large.nodes.values()}
    assert all(schema.allows(label_of[start], kind, label_of[end]) for start, kind, end in large.edges)
    company = tomllib.loads(grammar_file("company.toml").read_text("utf-8"))
    labels = company["labels"].keys() - {"PullRequest"}
    kinds = {kind for kind, spec in company["relationships"].items() if labels >= {*spec["from"], *spec["to"]}}
    only_imported = {"COMMITTED_TO", "SUBTEAM_OF", "PART_OF", "PROVIDES", "HAS_PARENT"}
    assert kinds - {kind for _, kind, _ in small.edges} == only_imported
    assert {node.labels[0] for node in small.nodes.values()} == labels
    used = {(node.labels[0], key) for node in small.nodes.values() for key in node.properties}
    only_imported = {("Project", "kind"), ("Ticket", "reporter"), ("Ticket", "type"), ("Ticket", "resolution")}
    assert {
        (label, key) for label in SIZES for key in company["labels"][label].get("properties", ())
    } - used == only_imported


def test_names_and_keys_are_distinct(large):
    keys = [name_key(name) for node in large.nodes for name in (large.get(node, "name"), *aliases(large, node))]
    assert len(keys) == len(set(keys))
    assert len(large.nodes) == 40 * 198


def aliases(truth, node):
    return truth.get(node, "aliases") or ()


def test_the_word_lists_suffice_for_the_largest_scale_and_leave_the_core_its_names():
    lists = {name: value for name, value in vars(words).items() if name.isupper()}
    size = {name: len(set(map(name_key, value))) for name, value in lists.items()}
    assert size == {name: len(value) for name, value in lists.items()}
    assert (size["FIRST_NAMES"] - 48) * (size["LAST_NAMES"] - 48) >= 48 * MAX_SCALE
    assert size["MARKETS"] * size["INDUSTRIES"] >= MAX_SCALE
    assert size["CODE_ADJECTIVES"] * size["CODE_NOUNS"] >= 8 * MAX_SCALE
    assert size["TOPIC_QUALIFIERS"] * size["TOPIC_OBJECTS"] * size["TOPIC_ACTIVITIES"] >= 28 * MAX_SCALE
    people = [CORE.head, *(person for team in CORE.teams for person in (team.lead, *team.members))]
    core_words = {word for thing in (*people, *CORE.teams, *CORE.projects) for word in words_of(thing.name)}
    assert core_words.isdisjoint(name_key(word) for value in lists.values() for word in value)


def test_only_one_edge_joins_the_core_to_the_rest(large):
    core = Truth(generate()).nodes
    crossing = [edge for edge in large.edges if (edge[0] in core) != (edge[2] in core)]
    assert [edge[1:] for edge in crossing] == [("REPORTS_TO", "person:imogen-castellanos")]


def test_a_few_topics_and_projects_become_hubs(large):
    for label, step in (("Topic", "<ABOUT"), ("Project", "<DEPENDS_ON")):
        degrees = [len(large.walk(node, step)) for node in large.all(label)]
        assert max(degrees) > 10 * sum(degrees) / len(degrees)


def test_nobody_acts_before_joining(large):
    for step, day in (("AUTHORED", "date"), ("<MADE_BY", "date"), ("<RESOLVED_BY", "resolved")):
        for person in large.all("Person"):
            assert all(large.get(thing, day) >= large.get(person, "joined") for thing in large.walk(person, step))


@pytest.mark.parametrize("scale", [0, -1, MAX_SCALE + 1])
def test_a_scale_out_of_range_is_refused_at_once(scale):
    with pytest.raises(InputError, match="from 1 to 1000"):
        generate(1, scale)
