"""What the engine does for a caller, each thing defined once: its input, its result, and whether it writes.

The command line, HTTP and MCP are fronts over these. An operation in any module of this package is served by HTTP if it
has a `route`, and by MCP if it has a `tool`.
"""

from qa_engine.operations.base import Call, Operation, Request, all_operations, local_call, operation

__all__ = ["Call", "Operation", "Request", "all_operations", "local_call", "operation"]
