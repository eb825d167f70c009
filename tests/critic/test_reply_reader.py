import json

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from testcritic.critic.answers import BadAnswer, read_explained, read_findings, read_verdicts

KEYS = ["t1", "t2"]
ANSWER = {"t1": "sound", "t2": "vacuous"}
TEXT = json.dumps(ANSWER)
WRONG = json.dumps({"t1": "vacuous", "t2": "sound"})
FINDING = '{"line": 3, "reason": "No check."}'


def cause_of(read, *arguments):
    with pytest.raises(BadAnswer) as caught:
        read(*arguments)
    return caught.value.cause


@pytest.mark.parametrize(
    "reply",
    [
        TEXT,
        f"```json\n{TEXT}\n```",
        f"```\r\n{TEXT}\r\n```\r\n",
        f"```json\n{TEXT}",
        f'Sure [see below], with {{braces}} and a 5" quote: {TEXT} Done.',
        f"At first I thought {WRONG}, but:\n```json\n{TEXT}\n```",
        f'```python\nassert x == {{"a": [1]}}\n```\nSo: {TEXT}',
        f'For example {{"t1": "sound"}}; in full: {TEXT}',
        f"<think>Maybe {WRONG}</think>{TEXT}",
        f"<think>\n```json\n{WRONG}\n```\n</think>\n{TEXT}",
        f"Maybe {WRONG}\n</think>\n{TEXT}",
        f'{{"verdicts": {TEXT}}}',
        f'{{"result": {{"verdicts": {TEXT}}}, "note": "a }} and a </think> in a string"}}',
        f"[{TEXT}]",
        '[{"t1": "sound"}, {"t2": "vacuous"}]',
        '[{"key": "t2", "verdict": "vacuous"}, {"id": "t1", "verdict": "sound"}]',
        '{"t1": {"verdict": "Sound"}, "t2": " VACUOUS "}',
        '{"t1": "sound", "t2": "vacuous",}',
    ],
)
def test_reads_the_answer_however_it_is_dressed(reply):
    assert read_verdicts(reply, KEYS) == ANSWER


def test_a_single_object_answers_for_a_single_key():
    assert read_verdicts('{"verdict": "dead check"}', ["t1"]) == {"t1": "dead_check"}


@pytest.mark.parametrize("entry", ["7", "null", '"fine"', '["sound"]', "sound", '"sound", "t2": "vacuous"'])
def test_a_malformed_entry_costs_only_itself(entry):
    assert read_verdicts(f'{{"t1": "sound", "t2": {entry}}}', KEYS) == {"t1": "sound"}


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("", "unreadable_answer"),
        ("They all look sound.", "unreadable_answer"),
        ('["sound", "sound"]', "unreadable_answer"),
        ('{"t1": 1, "t2": 2}', "unreadable_answer"),
        (f"<think>{TEXT}", "unreadable_answer"),
        ("[" * 50_000 + "]" * 50_000, "unreadable_answer"),
        ("{}", "incomplete_answer"),
        ('{"t1": "sound"}', "incomplete_answer"),
        ('{"t1": "sound", "t2": "sound", "t3": "sound"}', "incomplete_answer"),
        ('{"test_a": "sound", "test_b": "sound"}', "incomplete_answer"),
        (f'{{"draft": {TEXT}, "final": {{"t1": "vac', "incomplete_answer"),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_no_answer(reply, cause):
    assert cause_of(read_verdicts, reply, KEYS) == cause


def test_a_line_number_may_be_a_string_but_not_a_truth_value():
    assert read_explained('{"verdict": "dead_check", "line": "42"}').line == 42
    assert cause_of(read_explained, '{"verdict": "dead_check", "line": true}') == "unreadable_answer"


def test_model_text_becomes_one_bounded_printable_line():
    answer = read_explained(json.dumps({"verdict": "vacuous", "reason": "a\n\x1b[31mb", "hint": "x" * 9000}))
    assert answer.reason == "a [31mb"
    assert len(answer.hint) == 400


@pytest.mark.parametrize(
    ("reply", "lines"),
    [
        (FINDING, [3]),
        (f"Found: [{FINDING}, {FINDING}]", [3, 3]),
        (f'{{"issues": [{FINDING}]}}', [3]),
        (f'{{"findings": [{{"line": "x"}}, {{"line": oops}}, {FINDING}]}}', [None, None, 3]),
        ('{"findings": []}', []),
        ("[]", []),
    ],
)
def test_reads_unkeyed_findings(reply, lines):
    assert [finding and finding.line for finding in read_findings(reply)] == lines


def test_a_cut_off_list_is_not_its_first_finding():
    assert cause_of(read_findings, f'[{FINDING}, {{"line": 9, "rea') == "incomplete_answer"


def test_an_empty_list_in_prose_is_not_a_clean_bill():
    assert cause_of(read_findings, "The loop goes over [] and so never runs.") == "unreadable_answer"


answers = st.lists(st.sampled_from(["sound", "vacuous", "dead_check"]), min_size=1, max_size=20).map(
    lambda verdicts: {f"t{number}": verdict for number, verdict in enumerate(verdicts, 1)}
)
PUNCTUATION = ["{", "}", "[", "]", '"', "\\", ",", ":", "\n", "```", "<think>", "</think>", "t1", "sound", "é", " "]
noise = st.lists(st.sampled_from(PUNCTUATION)).map("".join)
prose = st.text("abc .,:]}\n'é", max_size=30)


@st.composite
def documents(draw):
    """An answer, and JSON that gives it in one of the shapes that models use."""
    answer = draw(answers)
    entries = [{"key": key, "verdict": verdict, "why": draw(noise)} for key, verdict in answer.items()]
    value = draw(st.sampled_from([answer, entries, {"verdicts": answer, "note": draw(noise)}, {"results": entries}]))
    return answer, json.dumps(value, indent=draw(st.sampled_from([None, 2])), ensure_ascii=draw(st.booleans()))


dressings = st.sampled_from(["{json}", "{prose}{json}{prose}", "{prose}\n```json\n{json}\n```\n{prose}"])
seeded = settings(max_examples=150, deadline=None, database=None)


@seed(1)
@seeded
@given(documents(), dressings, prose, st.sampled_from(["", f"<think>{WRONG} [{{</think>"]))
def test_any_dressed_answer_is_read_back(document, dressing, words, thinking):
    answer, text = document
    assert read_verdicts(thinking + dressing.format(json=text, prose=words), list(answer)) == answer


@seed(2)
@seeded
@given(documents(), prose, st.data())
def test_no_beginning_of_an_answer_passes_for_it(document, words, data):
    answer, text = document
    beginning = text[: data.draw(st.integers(0, len(text) - 1))]
    assert cause_of(read_verdicts, words + beginning, list(answer)) in ("incomplete_answer", "unreadable_answer")


@seed(3)
@seeded
@given(noise | st.text())
def test_noise_is_refused_and_never_crashes_the_reader(text):
    assert cause_of(read_verdicts, text, KEYS) in ("incomplete_answer", "unreadable_answer")
