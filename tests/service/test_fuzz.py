"""Sends every operation of the OpenAPI document valid and damaged input, and holds the replies to the document."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis_jsonschema import from_schema
from jsonschema import Draft202012Validator

from qa_engine.graph.files.loading import load_records
from qa_engine.http.app import ROUTES
from qa_engine.http.openapi import openapi_document

DOCUMENT = openapi_document(ROUTES)
TENANT = "fuzzed"
# Random text names nothing, so real ids and words are mixed in to get past the first look-up.
AWKWARD = ["person:1", "project:1", "Ledger", "who owns it", "'\"`\\$x", "(a|b)*", " ", "\x01", "東京", "x" * 5000]
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=20) | st.sampled_from(AWKWARD),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=8), inner, max_size=3),
    max_leaves=5,
)


def resolved(part):
    if isinstance(part, list):
        return [resolved(entry) for entry in part]
    if not isinstance(part, dict):
        return part
    if "$ref" in part:
        _, _, section, name = part["$ref"].split("/")
        return resolved(DOCUMENT["components"][section][name])
    return {key: resolved(value) for key, value in part.items()}


def input_schema(operation):
    if "requestBody" in operation:
        return operation["requestBody"]["content"]["application/json"]["schema"]
    parameters = operation["parameters"]
    return {
        "type": "object",
        "properties": {parameter["name"]: parameter["schema"] for parameter in parameters},
        "required": [parameter["name"] for parameter in parameters if parameter["required"]],
        "additionalProperties": False,
    }


@pytest.fixture(scope="module")
def _fuzzed_tenant(service_engine):
    load_records(service_engine.database, list(service_engine.database.tenant("north").records()), tenant=TENANT)
    yield
    service_engine.database.delete_tenant(TENANT)


@pytest.mark.usefixtures("_fuzzed_tenant")
@pytest.mark.parametrize("route", ROUTES, ids=lambda route: f"{route.method} {route.path}")
def test_replies_keep_to_the_document(client, route):
    operation = resolved(DOCUMENT["paths"][route.path][route.method.lower()])
    schema = input_schema(operation)
    damage = st.dictionaries(
        st.sampled_from(list(schema["properties"])), st.sampled_from(AWKWARD) | ANY_JSON, max_size=2
    )

    @settings(max_examples=25, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @given(from_schema(schema), damage)
    def check(valid, damaged):
        for fields in (valid | {"tenant": TENANT}, valid | damaged | {"tenant": TENANT}):
            if route.method == "POST":
                reply = client.post(route.path, content=json.dumps(fields))
                assert reply.status_code == 400 or Draft202012Validator(schema).is_valid(fields)
            else:
                reply = client.get(
                    route.path, params={key: value for key, value in fields.items() if value is not None}
                )
            assert reply.status_code < 500, reply.text
            promised = operation["responses"][str(reply.status_code)]["content"][reply.headers["content-type"]]
            Draft202012Validator(promised["schema"]).validate(reply.json())

    check()


def test_the_document_is_served_and_sound(client):
    assert client.get("/openapi.json").json() == json.loads(json.dumps(DOCUMENT))
    operations = [operation for path in DOCUMENT["paths"].values() for operation in path.values()]
    assert len({operation["operationId"] for operation in operations}) == len(operations)
    assert all(operation["summary"] for operation in operations)
    for schema in DOCUMENT["components"]["schemas"].values():
        Draft202012Validator.check_schema(schema)
