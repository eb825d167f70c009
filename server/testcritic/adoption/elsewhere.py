"""What the rest of a change says about something that a test has lost: that it moved, or went with its code."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache, cached_property

from testcritic.adoption.code import Code
from testcritic.adoption.git import Diff, real_path
from testcritic.base.disk import Disk
from testcritic.base.paths import relative_path, repository_root
from testcritic.languages import SOURCE_SUFFIXES, read_source, spec_for
from testcritic.languages.roles import role_of

# What a program reads as it runs.
DATA_SUFFIXES = (".json", ".yaml", ".yml", ".html", ".sql", ".proto", ".graphql", ".vue", ".svelte")
# Room for a test's parameters.
_HEADER = 200
# A shorter name is too common to say what a mock stands for.
_TELLING = 8


class Elsewhere:
    def __init__(self, diff: Diff, test_code: Iterable[str], new_checks: Iterable[Code]) -> None:
        """`test_code` are files that are known to hold tests or helpers, whatever their names.

        `new_checks` are those of the tests that are new.
        """
        self._diff = diff
        self._test_code = set(map(real_path, test_code))
        self._in_new_tests = Counter(code.key for code in new_checks)
        self._disk = Disk(read_source)
        self._now = cache(lambda path: Code(self._disk.text(path) or "", path))

    @cached_property
    def edits_the_code(self) -> bool:
        return any(code.key for side in self._edits for code in side)

    def went_with_its_code(self, code: Code, path: str, is_whole: bool = False) -> bool:
        """Whether it has a word or a string that the change took out of the code under test, and out of `path`.

        `is_whole`: it is a case of its own, with its steps.
        """
        gone, now = self._lessened(code), self._now(path)
        return (is_whole and len(gone) > 1) or bool(gone and gone.difference(now.words, now.strings))

    def is_called_less(self, check: Code) -> bool:
        """Whether a mock in the check is named after something that the code under test now has less often."""
        return not set(map(_mocked, check.names)).isdisjoint(self._gone_functions)

    def has_twin(self, title: str, body: Code, path: str) -> bool:
        """Whether another file of its folder has a test of that name, with the same words."""
        folder, suffix = os.path.dirname(path), os.path.splitext(path)[1]
        names = os.listdir(folder) if os.path.isdir(folder) else ()
        others = (self._now(os.path.join(folder, name)) for name in names if name.endswith(suffix))
        named = (one.text.partition(title)[2] for one in others if one.path != path and title in one.text)
        return any(body.words <= Code(text[: 2 * len(body.text) + _HEADER], path).words for text in named)

    def has_moved(self, code: Code, steps: Code) -> bool:
        """An unrelated new test may have the same check, but hardly the same steps before it."""
        added, removed = (sum(one.key.count(code.key) for one in side) for side in (self._additions, self._removals))
        if added >= removed:
            return not removed or self.is_written_anew(steps)
        # Other tests have lost it too. Each copy in a new test stands for one of them.
        is_moved = self._in_new_tests[code.key] > 0 and self.is_written_anew(steps)
        self._in_new_tests[code.key] -= is_moved
        return is_moved

    def is_written_anew(self, code: Code, beside: frozenset[str] = frozenset()) -> bool:
        """Whether what one file has gained may do its work, with the words `beside` it."""
        return any(code.is_covered_by(added.words | beside) for added in self._additions if added.words)

    @cached_property
    def _additions(self) -> list[Code]:
        """For each file of the tests, the lines that it has gained."""
        return [Code(self._added_to(path), path) for path in self._diff.paths if not self._is_product(path)]

    @cached_property
    def _removals(self) -> list[Code]:
        return [code for path in self._diff.hunks if not self._is_product(path) for code in self._removed_from(path)]

    @cached_property
    def _edits(self) -> tuple[list[Code], list[Code]]:
        """What the code under test has lost, and what it has gained."""
        read = (path for path in self._diff.paths if path.endswith((*SOURCE_SUFFIXES, *DATA_SUFFIXES)))
        paths = [path for path in read if "-lock." not in path and self._is_product(path)]
        removed = [code for path in paths for code in self._removed_from(path)]
        return removed, [Code(self._added_to(path), path) for path in paths]

    @cached_property
    def _gone(self) -> set[str]:
        """The words that the code under test now has less often."""
        removed, added = (Counter(word for code in side for word in code.key.split()) for side in self._edits)
        return {word for word in removed - added if len(word) > 2 and not word.isdigit()}

    @cached_property
    def _strings(self) -> list[str]:
        return ["\0".join(text for code in side for text in code.strings) for side in self._edits]

    def _lessened(self, code: Code) -> set[str]:
        """Its words and strings that the code under test now has less often. A string may be part of a message."""
        removed, added = self._strings
        phrases = (text for text in code.strings if len(text) > 2 and not re.fullmatch(r"\w+|\W+", text))
        return (self._gone & code.subject) | {text for text in phrases if removed.count(text) > added.count(text)}

    @cached_property
    def _gone_functions(self) -> set[str]:
        return {name for word in self._gone if len(name := _mocked(word)) >= _TELLING}

    def _removed_from(self, path: str) -> list[Code]:
        return [Code("\n".join(hunk.removed), path) for hunk in self._diff.hunks.get(path, ())]

    def _is_product(self, path: str) -> bool:
        name = relative_path(path, repository_root(os.path.dirname(path)) or os.sep)
        return path not in self._test_code and role_of(name) == "product" and ".spec." not in name

    def _added_to(self, path: str) -> str:
        text = spec_for(path).comments.without_comments(self._disk.text(path) or "")
        if self._diff.is_new(path):
            return text
        lines = text.split("\n")
        return "\n".join(
            line for one in self._diff.hunks[path] for line in lines[one.line - 1 : one.line - 1 + one.added]
        )


def _mocked(name: str) -> str:
    """The same for `mock_send_mail`, `sendMailSpy` and `sendMail`."""
    return re.sub(r"_|^(?:mock(?:ed)?|fake|stub)|(?:mock|spy|stub)$", "", name.lower())
