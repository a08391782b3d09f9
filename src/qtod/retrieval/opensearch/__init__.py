"""The cluster back end, on OpenSearch."""

from qtod.retrieval.opensearch.cluster import Cluster
from qtod.retrieval.opensearch.retriever import OpenSearchIndex
from qtod.retrieval.opensearch.versions import Version

__all__ = ["Cluster", "OpenSearchIndex", "Version"]
