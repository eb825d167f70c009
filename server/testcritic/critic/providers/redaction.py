"""Keeps credentials out of whatever a server says back, since some quote the key that they refuse."""

import re
from base64 import b64encode
from urllib.parse import parse_qsl, quote, unquote

from testcritic.project.settings import ModelSettings

_MASK = "(hidden)"
# Local servers take placeholders such as "x" or "none". Masking those would garble every message and answer.
_SHORTEST_SECRET = 8
# OpenAI quotes both ends of a refused key with stars between them.
_STARRED_KEY = re.compile(r"(?<![\w*-])[\w-]{2,}\*{4,}[\w-]*")


def basic_credentials(settings: ModelSettings) -> str:
    user, _, password = settings.url_login.reveal().partition(":")
    return b64encode(f"{unquote(user)}:{unquote(password)}".encode()).decode()


class Redactor:
    def __init__(self, settings: ModelSettings) -> None:
        login, query = settings.url_login.reveal(), settings.url_query.reveal()
        user, _, password = login.partition(":")
        secrets = [settings.api_key.reveal(), unquote(password or user), *(value for _, value in parse_qsl(query))]
        if login:
            secrets += [login, basic_credentials(settings)]
        in_urls = [quote(secret, safe="") for secret in secrets]
        in_json = [secret.replace("/", "\\/") for secret in secrets]
        self._secrets = sorted({*secrets, *in_urls, *in_json} - {""}, key=len, reverse=True)

    def answer(self, text: str) -> str:
        for secret in self._secrets:
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, _MASK)
        return text

    def message(self, text: str) -> str:
        """Here a short secret is masked too, where it stands as a word."""
        text = self.answer(text)
        for secret in self._secrets:
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", _MASK, text)
        return _STARRED_KEY.sub(_MASK, text)
