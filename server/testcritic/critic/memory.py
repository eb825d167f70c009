"""The critic's part of the cache. Only opinions go in, never failures."""

from collections.abc import Iterable, Mapping
from hashlib import sha256

from msgspec import DecodeError, json

from testcritic.cache import Store
from testcritic.critic.opinions import Opinion
from testcritic.critic.prompt import GENERATION
from testcritic.settings import ModelSettings

_OPINIONS = "opinions"
_IDENTITIES = "model-identities"
_DECODER = json.Decoder(list[Opinion])


class Memory:
    """What one model has said, by the fingerprint of what it read: one opinion for a test, any number for a file."""

    def __init__(self, store: Store, identity: str) -> None:
        self._store = store
        self._identity = identity

    @classmethod
    def of_current(cls, store: Store, settings: ModelSettings, identity: str) -> "Memory":
        if store.get(_IDENTITIES, _address(settings)) != identity.encode():
            store.put(_IDENTITIES, _address(settings), identity.encode())
        return cls(store, identity)

    @classmethod
    def of_last_seen(cls, store: Store, settings: ModelSettings) -> "Memory":
        """Needs no server: Ollama's digest can only be had from one that is up."""
        return cls(store, (store.get(_IDENTITIES, _address(settings)) or b"").decode(errors="replace"))

    def recall(self, fingerprints: Iterable[str]) -> dict[str, list[Opinion]]:
        by_key = {self._key(fingerprint): fingerprint for fingerprint in fingerprints}
        found = {}
        for key, value in self._store.get_many(_OPINIONS, by_key).items():
            try:
                found[by_key[key]] = _DECODER.decode(value)
            except (DecodeError, UnicodeError):
                continue
        return found

    def keep(self, opinions: Mapping[str, list[Opinion]]) -> None:
        self._store.put_many(_OPINIONS, {self._key(name): json.encode(value) for name, value in opinions.items()})

    def _key(self, fingerprint: str) -> str:
        return sha256(json.encode([GENERATION, self._identity, fingerprint])).hexdigest()


def _address(settings: ModelSettings) -> str:
    return sha256(
        json.encode([settings.provider, settings.base_url, settings.model, settings.context_window])
    ).hexdigest()
