"""Keeps proofs that checks are live, for as long as all that their runs read or looked for stays the same."""

import hashlib
import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from testcritic.base.source import Source, Span
from testcritic.proof.footprint import state_of
from testcritic.proof.records import UNLISTED_CHECK
from testcritic.results.types import TestResult
from testcritic.results.verdict import Judgement, overrules

if TYPE_CHECKING:
    from testcritic.store.store import Store

# Changes with the shape of `Proof`.
_NAMESPACE = "proof-2"
_INPUTS = "proof-inputs-1"


class Proof(Struct, frozen=True):
    # The spans of the checks that were made to fail. One that the analysis did not list has none.
    live: tuple[Span | None, ...]
    evidence: tuple[str, ...]
    # The key of the states that it rests on, which the tests of a file share.
    inputs: str


def save_inputs(store: "Store", states: dict[str, str] | None) -> str:
    """Gives their key. That of None never holds."""
    encoded = msgspec.json.encode(states)
    key = hashlib.sha256(encoded).hexdigest()
    store.put(_INPUTS, key, encoded)
    return key


def inputs_hold(store: "Store", key: str) -> bool:
    try:
        states = msgspec.json.decode(store.get(_INPUTS, key) or b"", type=dict[str, str])
    except msgspec.DecodeError:
        return False
    return all(state_of(look) == state for look, state in states.items())


def save(
    store: "Store", source: Source, test: TestResult, live: Iterable[int], evidence: tuple[str, ...], inputs: str
) -> None:
    """Saved even with no live check, so that it replaces an earlier proof."""
    spans = tuple(None if index == UNLISTED_CHECK else test.checks[index].span for index in live)
    store.put(_NAMESPACE, _key(source, test), msgspec.json.encode(Proof(spans, evidence, inputs)))


def load(store: "Store", source: Source, test: TestResult, holds: Callable[[str], bool]) -> Proof | None:
    try:
        proof = msgspec.json.decode(store.get(_NAMESPACE, _key(source, test)) or b"", type=Proof)
    except msgspec.DecodeError:
        return None
    return proof if holds(proof.inputs) else None


def without_refuted(test: TestResult, proof: Proof) -> TestResult:
    """A stored proof is shown only where it overrules the model."""
    indexes = {check.span: index for index, check in enumerate(test.checks)}
    live = tuple(indexes.get(span, UNLISTED_CHECK) if span else UNLISTED_CHECK for span in proof.live)
    judgement = Judgement("sound", live=live, evidence=proof.evidence)
    return test.judged(proof=judgement) if overrules(judgement, test.opinion) else test


def _key(source: Source, test: TestResult) -> str:
    return hashlib.sha256(msgspec.json.encode([os.path.realpath(source.path), test.id, source.text])).hexdigest()
