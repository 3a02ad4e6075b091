"""Bounded reads for the web page's Explore view."""

from typing import Annotated

from msgspec import Meta

from qa_engine.explore import neighbourhood, nodes
from qa_engine.explore.freshness import Freshness, freshness
from qa_engine.explore.memory_map import MemoryMap, memory_map
from qa_engine.explore.results import Direction, NeighbourGroup, Neighbourhood, NodeList, Overview
from qa_engine.operations.base import Call, Request, operation

MAX_PAGE = 100
MAX_MAP_NODES = 2000
MAX_OFFSET = 1_000_000
MAX_ID_LENGTH = 10_000
MAX_NAME_LENGTH = 500


class BoundedRequest(Request, kw_only=True):
    limit: Annotated[int, Meta(ge=1, le=MAX_PAGE)] = 20


class PageRequest(BoundedRequest, kw_only=True):
    label: Annotated[str, Meta(min_length=1, max_length=MAX_NAME_LENGTH)]
    offset: Annotated[int, Meta(ge=0, le=MAX_OFFSET)] = 0


class SearchRequest(BoundedRequest, kw_only=True):
    q: Annotated[
        str, Meta(min_length=1, max_length=MAX_NAME_LENGTH, description="An id, or words of a name or an alias.")
    ]


class NodeRequest(BoundedRequest, kw_only=True):
    id: Annotated[str, Meta(min_length=1, max_length=MAX_ID_LENGTH)]


class GroupRequest(PageRequest, kw_only=True):
    id: Annotated[str, Meta(min_length=1, max_length=MAX_ID_LENGTH)]
    type: Annotated[str, Meta(min_length=1, max_length=MAX_NAME_LENGTH)]
    direction: Direction


class MapRequest(Request, kw_only=True):
    limit: Annotated[int, Meta(ge=1, le=MAX_MAP_NODES, description="The most nodes to return.")] = MAX_MAP_NODES


@operation("GET /api/explore/labels")
def list_labels(call: Call, request: Request) -> Overview:
    """Count the nodes of each label, with a few examples."""
    return nodes.overview(call.tenant())


@operation("GET /api/explore/nodes")
def list_nodes(call: Call, request: PageRequest) -> NodeList:
    """Page through the nodes of one label."""
    return nodes.nodes_with_label(call.tenant(), request.label, offset=request.offset, limit=request.limit)


@operation("GET /api/explore/search")
def search_nodes(call: Call, request: SearchRequest) -> NodeList:
    """Find nodes by id, name, alias, path or hash, and commits by their words."""
    return nodes.search_nodes(call.tenant(), request.q, limit=request.limit)


@operation("GET /api/explore/node")
def get_node(call: Call, request: NodeRequest) -> Neighbourhood:
    """Get a node's properties, and its first neighbours for each relationship, direction and label."""
    return neighbourhood.neighbourhood(call.tenant(), request.id, limit=request.limit)


@operation("GET /api/explore/neighbours")
def list_neighbours(call: Call, request: GroupRequest) -> NeighbourGroup:
    """Page through one group of a node's neighbours."""
    group = (request.id, request.type, request.direction, request.label)
    return neighbourhood.neighbour_group(call.tenant(), *group, offset=request.offset, limit=request.limit)


@operation("GET /api/explore/sources")
def list_sources(call: Call, _request: Request) -> Freshness:
    """Say when each source was last imported, and at which commit each repository stands."""
    return freshness(call.tenant())


@operation("GET /api/explore/memory")
def map_memory(call: Call, request: MapRequest) -> MemoryMap:
    """Get the newest memories, attempts and lessons as one graph, with counts of what is left out."""
    return memory_map(call.tenant(), request.limit)
