"""The driver's values as plain Python."""

from typing import Any

from neo4j.graph import Node, Path, Relationship
from neo4j.time import Date, DateTime, Duration, Time


def plain(value: Any) -> Any:
    match value:
        case str() | int() | float() | None:
            return value
        case DateTime() | Date() | Time():
            return value.to_native()
        case Duration():
            return value.iso_format()
        case list():
            return [plain(each) for each in value]
        case dict():
            return {key: plain(each) for key, each in value.items()}
        case Node():
            return {"_labels": sorted(value.labels), **plain(dict(value))}
        case Relationship():
            return {"_type": value.type, **plain(dict(value))}
        case Path():
            steps = zip(value.relationships, value.nodes[1:], strict=True)
            return plain([value.start_node, *(part for step in steps for part in step)])
    return value
