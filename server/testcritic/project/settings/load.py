"""Merges the sources into the effective settings."""

import itertools
import os
from collections.abc import Mapping

from testcritic.ir.frontend import Project
from testcritic.project.settings import sources
from testcritic.project.settings.effective import Allowances, ModelSettings, Settings, SettingsError
from testcritic.project.settings.layers import Choices, checked_layer


def load_settings(root: str | os.PathLike[str], overrides: Mapping[str, object] | None = None) -> Settings:
    """`overrides` are flags or editor settings, where `None` and "" mean "not set". Raises `SettingsError`."""
    root = os.path.abspath(root)
    explicit = [checked_layer("flag or editor setting", overrides or {}), *sources.environment_layers()]
    project, user = sources.project_layers(root), sources.user_layer()
    choices = Choices([*explicit, *project, user])
    use_model = choices.pick("use_model", True)
    model = ModelSettings()
    if use_model:
        from testcritic.project.settings.model import choose_model

        model = choose_model(choices, explicit, user)
    return choices.fill(
        Settings,
        project=Project(root, choices.pick("assertion_helpers", ())),
        use_model=use_model,
        exclude_root=next((os.path.dirname(layer.origin) for layer in project), root),
        severity=choices.merged_table("severity"),
        cache_dir=os.path.abspath(os.path.expanduser(choices.pick("cache_dir") or sources.default_cache_dir())),
        use_cache=choices.pick("use_cache", True),
        model=model,
        allow=_allowances(choices),
        origins=choices.origins,
    )


def _allowances(choices: Choices) -> Allowances:
    paths = tuple(map(os.path.expanduser, choices.pick("allow_write", ())))
    # A relative path would name something else in every project, which could make it a link to anywhere.
    for path in itertools.filterfalse(os.path.isabs, paths):
        raise SettingsError(f"{choices.origins['allow_write']}: `allow-write` needs absolute paths, not {path!r}.")
    return choices.fill(Allowances, write=paths)
