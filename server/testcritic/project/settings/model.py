"""Decides which model is asked, where, and with which key."""

import re

from testcritic.project.settings.addresses import Address, parse_address
from testcritic.project.settings.effective import NO_SECRET, ModelSettings, Secret, SettingsError
from testcritic.project.settings.layers import Choices, Layer
from testcritic.project.settings.naming import option
from testcritic.project.settings.sources import how_to_set, variable_layer
from testcritic.project.settings.vendors import DEFAULT_REGION, LOCAL_OLLAMA, VENDORS

BEDROCK_MODEL_CURE = (
    f"Bedrock needs the id of an inference profile for your region, such as {VENDORS['bedrock'].default_model}. "
    "List them with `aws bedrock list-inference-profiles`."
)
_DEFAULTS = ModelSettings()
# Every current hosted model holds at least this much, and serves calls side by side.
_HOSTED_WINDOW = 128_000
_HOSTED_CONCURRENCY = 4


def choose_model(choices: Choices, explicit: list[Layer], user: Layer) -> ModelSettings:
    """`explicit` is the flags and TESTCRITIC_ variables. The project's layers have no part in this."""
    provider = choices.pick("provider", _DEFAULTS.provider)
    # What the user's file says about one provider or model does not carry over to another.
    saved = [user] if user.values.get("provider", provider) == provider else []
    model = _model_name(choices, provider, [*explicit, *saved])
    about_model = explicit + [layer for layer in saved if layer.values.get("model", model) == model]

    region = _region(choices, explicit, saved) if provider == "bedrock" else ""
    vendor_url = VENDORS[provider].url.format(region=region)
    address = _address(choices, provider, vendor_url, explicit, saved)
    hosted = bool(vendor_url) and address.server == parse_address(vendor_url, provider).server
    saved_key = [user] if _key_is_for(user, provider, address, hosted) else []
    return choices.fill(
        ModelSettings,
        provider=provider,
        model=model,
        base_url=address.server + address.path,
        api_key=_key(choices, provider, hosted, explicit, saved_key),
        url_login=address.login,
        url_query=address.query,
        hosted=hosted,
        region=region,
        input_price=choices.pick("input_price", among=about_model),
        cached_input_price=choices.pick("cached_input_price", among=about_model),
        output_price=choices.pick("output_price", among=about_model),
        concurrency=choices.pick("concurrency", _HOSTED_CONCURRENCY if hosted else _DEFAULTS.concurrency),
        context_window=choices.pick(
            "context_window", _HOSTED_WINDOW if hosted else _DEFAULTS.context_window, about_model
        ),
    )


def _model_name(choices: Choices, provider: str, layers: list[Layer]) -> str:
    model: str = choices.pick("model", VENDORS[provider].default_model, layers)
    if not model:
        raise SettingsError(
            f"The provider {provider} has no default model. Pass {option('model')}, or set {how_to_set('model')}."
        )
    if provider == "bedrock" and model.startswith("claude"):
        raise SettingsError(f"{choices.origins['model']}: {model!r} is a bare model name. {BEDROCK_MODEL_CURE}")
    return model


def _region(choices: Choices, explicit: list[Layer], saved: list[Layer]) -> str:
    usual = [variable_layer(variable, "region") for variable in ("AWS_REGION", "AWS_DEFAULT_REGION")]
    region: str = choices.pick("region", DEFAULT_REGION, [*explicit, *usual, *saved])
    # The region becomes part of the host that gets the key.
    if not re.fullmatch(r"[a-z]+(-[a-z]+)+-[0-9]+", region):
        raise SettingsError(f"{choices.origins['region']}: {region!r} is not an AWS region such as {DEFAULT_REGION}.")
    return region


def _address(choices: Choices, provider: str, vendor_url: str, explicit: list[Layer], saved: list[Layer]) -> Address:
    ollama = provider == "ollama"
    usual = [variable_layer("OLLAMA_HOST", "base_url")] if ollama else []
    url = choices.pick("base_url", Secret(LOCAL_OLLAMA if ollama else vendor_url), [*explicit, *usual, *saved])
    if not url:
        raise SettingsError(
            f"The provider {provider} needs the server's address, such as http://127.0.0.1:8080/v1. "
            f"Pass {option('base_url')}, or set {how_to_set('base_url')}."
        )
    return parse_address(url.reveal(), choices.origins.get("base_url", provider), ollama)


def _key_is_for(user: Layer, provider: str, address: Address, hosted: bool) -> bool:
    """A key in the user's file goes only to the server that the same file names."""
    if "api_key" not in user.values:
        return False
    if "base_url" in user.values:
        url = user.values["base_url"].reveal()
        return parse_address(url, user.origin, ollama="://" not in url).server == address.server
    return hosted and user.values.get("provider") == provider


def takes_stored_key(provider: str, hosted: bool) -> bool:
    """An editor stores one key for each provider, so that is the vendor's key, and no other server may have it."""
    return hosted or not VENDORS[provider].url


def _key(choices: Choices, provider: str, hosted: bool, explicit: list[Layer], saved: list[Layer]) -> Secret:
    """A vendor gets the key in its own variable, and any other server the one in TESTCRITIC_API_KEY."""
    vendor = VENDORS[provider]
    overrides, *variables = explicit
    if hosted:
        variables = [variable_layer(variable, "api_key") for variable in vendor.key_variables]
    stored = [overrides] if takes_stored_key(provider, hosted) else []
    key: Secret = choices.pick("api_key", NO_SECRET, [*stored, *variables, *saved])
    # An HTTP library would refuse such a header, and quote it in its error.
    if not re.fullmatch(r"[!-~]*", key.reveal()):
        raise SettingsError(
            f"{choices.origins['api_key']}: the key holds a space, a line break or a letter that is not ASCII. "
            "Copy it again."
        )
    return key
