"""Bounded reads for the web page's Explore view."""

from pydantic import Field

from qa_engine.explore import neighbourhood, nodes
from qa_engine.explore.results import Direction, NeighbourGroup, Neighbourhood, NodeList, Overview
from qa_engine.http.routing import Call, TenantRequest, route

MAX_PAGE = 100
MAX_OFFSET = 1_000_000
MAX_ID_LENGTH = 10_000
MAX_NAME_LENGTH = 500


class BoundedRequest(TenantRequest):
    limit: int = Field(20, ge=1, le=MAX_PAGE)


class PageRequest(BoundedRequest):
    label: str = Field(min_length=1, max_length=MAX_NAME_LENGTH)
    offset: int = Field(0, ge=0, le=MAX_OFFSET)


class SearchRequest(BoundedRequest):
    q: str = Field(min_length=1, max_length=MAX_NAME_LENGTH, description="An id, or words of a name or an alias.")


class NodeRequest(BoundedRequest):
    id: str = Field(min_length=1, max_length=MAX_ID_LENGTH)


class GroupRequest(NodeRequest, PageRequest):
    type: str = Field(min_length=1, max_length=MAX_NAME_LENGTH)
    direction: Direction


@route("GET", "/api/explore/labels", takes=TenantRequest, returns=Overview)
def list_labels(call: Call, request: TenantRequest) -> Overview:
    """Count the nodes of each label, with a few examples."""
    return nodes.overview(call.tenant())


@route("GET", "/api/explore/nodes", takes=PageRequest, returns=NodeList)
def list_nodes(call: Call, request: PageRequest) -> NodeList:
    """Page through the nodes of one label."""
    return nodes.nodes_with_label(call.tenant(), request.label, offset=request.offset, limit=request.limit)


@route("GET", "/api/explore/search", takes=SearchRequest, returns=NodeList)
def search_nodes(call: Call, request: SearchRequest) -> NodeList:
    """Find nodes by name, alias or id."""
    return nodes.search_nodes(call.tenant(), request.q, limit=request.limit)


@route("GET", "/api/explore/node", takes=NodeRequest, returns=Neighbourhood)
def get_node(call: Call, request: NodeRequest) -> Neighbourhood:
    """Get a node's properties, and its first neighbours for each relationship, direction and label."""
    return neighbourhood.neighbourhood(call.tenant(), request.id, limit=request.limit)


@route("GET", "/api/explore/neighbours", takes=GroupRequest, returns=NeighbourGroup)
def list_neighbours(call: Call, request: GroupRequest) -> NeighbourGroup:
    """Page through one group of a node's neighbours."""
    group = (request.id, request.type, request.direction, request.label)
    return neighbourhood.neighbour_group(call.tenant(), *group, offset=request.offset, limit=request.limit)


ROUTES = [list_labels, list_nodes, search_nodes, get_node, list_neighbours]
