"""Which index holds which version of a table, and which versions may stay on the cluster."""

import hashlib
from dataclasses import dataclass

from qtod.retrieval.opensearch.cluster import Cluster

PREFIX = "qtod"
_KEPT_VERSIONS = 2  # servers that have yet to see a change still search the version before it


@dataclass(frozen=True)
class Version:
    owner: str
    """What all versions of one table share."""
    hiding: str
    """The same for two versions only if neither can hold what the other hides."""
    content: str

    @property
    def index(self) -> str:
        return self._hiding_alike + _digest(self.content, 24)

    def retire_others(self, cluster: Cluster) -> None:
        """Delete each version that may hold what this one hides, and all but the newest of the rest."""
        indexes = self._stored(cluster)
        kept = [index for index in indexes if index.startswith(self._hiding_alike)][-_KEPT_VERSIONS:]
        for index in indexes:
            if index not in (self.index, *kept):
                cluster.ask("DELETE", f"/{index}", params={"ignore_unavailable": "true"})

    def is_withdrawn(self, cluster: Cluster) -> bool:
        """Whether a version that hides other data has taken this one's place."""
        return any(not index.startswith(self._hiding_alike) for index in self._stored(cluster))

    @property
    def _family(self) -> str:
        return f"{PREFIX}-{_digest(self.owner, 12)}-"

    @property
    def _hiding_alike(self) -> str:
        return f"{self._family}{_digest(self.hiding, 12)}-"

    def _stored(self, cluster: Cluster) -> list[str]:
        """The owner's indexes, oldest first."""
        found = cluster.ask("GET", f"/{self._family}*/_settings/index.creation_date")
        return sorted(found, key=lambda index: int(found[index]["settings"]["index"]["creation_date"]))


def _digest(text: str, length: int) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:length]
