"""The effective settings as a user would write them, each with its source."""

from collections.abc import Iterator

from testcritic.project.settings.declaration import settings_of
from testcritic.project.settings.effective import PROJECT_SETTINGS, USER_SETTINGS, Settings
from testcritic.project.settings.naming import spelled


def shown_settings(settings: Settings) -> Iterator[tuple[str, str, str]]:
    """Name, value and source. The model's settings are left out while it is off, and no secret is shown."""
    model = settings.model
    holders = [settings, settings.allow, *([model] if settings.use_model else [])]
    values = {name: getattr(one, field) for one in holders for name, (field, _) in settings_of(type(one)).items()}
    if model.url_login or model.url_query:
        values["base_url"] = f"{model.base_url} (login and query hidden)"
    for name in (*USER_SETTINGS, *PROJECT_SETTINGS):
        if name in values:
            value = values[name]
            text = "(every rule)" if name == "select" and not value else _written(value)
            yield spelled(name), text, settings.origins.get(name, "default")


def _written(value: object) -> str:
    match value:
        case None | "":
            return "(not set)"
        case bool():
            return str(value).lower()
        case float():
            return f"{value:g}"
        case dict():
            return _written(tuple(f"{key} = {item}" for key, item in value.items()))
        case tuple():
            return ", ".join(value) or "(none)"
        case _:
            return str(value)
