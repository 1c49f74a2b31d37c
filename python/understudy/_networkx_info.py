"""What NetworkX reads about the backend whenever it is imported, so this file imports nothing."""

from typing import Any

FUNCTIONS = (
    "betweenness_centrality",
    "clustering",
    "connected_components",
    "core_number",
    "leiden_communities",
    "louvain_communities",
    "number_connected_components",
    "number_strongly_connected_components",
    "number_weakly_connected_components",
    "pagerank",
    "single_source_dijkstra_path_length",
    "single_source_shortest_path_length",
    "strongly_connected_components",
    "weakly_connected_components",
)


def get_info() -> dict[str, Any]:
    return {
        "backend_name": "understudy",
        "project": "understudy-bsp",
        "package": "understudy",
        "short_summary": "Parallel and fault-tolerant graph algorithms.",
        "functions": {name: {} for name in FUNCTIONS},
    }
