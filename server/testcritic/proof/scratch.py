"""The scratch copy of a project, its sandbox, and the environment that its tests run in."""

import asyncio
import os
import re
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from glob import glob
from threading import Event

from testcritic.base.paths import is_inside
from testcritic.project.settings.naming import option
from testcritic.proof.footprint import Footprint
from testcritic.proof.mirror import Mirror, clear_for_writing, make_folder, remove
from testcritic.proof.options import ProofError, ProofOptions
from testcritic.proof.records import Hindrance
from testcritic.proof.sandbox.confined import Sandbox
from testcritic.proof.temporary import temporary_folder

# Keys of model providers and other services, and whatever leads back to the user's own folders.
_WITHHELD = re.compile(
    r"^(TESTCRITIC|AWS|AZURE|GOOGLE|GEMINI|OPENAI|OPENROUTER|ANTHROPIC|OLLAMA|XDG|GIT)_"
    r"|(^|_)(API_?KEY|TOKEN|CREDENTIALS)$|^(SSH_AUTH_SOCK|OLDPWD)$",
    re.IGNORECASE,
)
_SEARCHED_CHARACTERS = 2**20
# The first release kept its copies in the cache, ignored files included.
_OLD_COPIES = os.path.join("scratch", "[0-9a-f]" * 12 + "-[0-9]*")


class Scratch:
    """One copy, held by one proof at a time."""

    def __init__(self, root: str, folder: str, options: ProofOptions) -> None:
        self.root = root
        # Holds what a runner generates. Of this, tests can write only to `writable`, `events` and `log`.
        self.folder = folder
        self.writable = os.path.join(folder, "w")
        self.events, self.log = os.path.join(folder, "events"), os.path.join(folder, "log")
        self.copy = os.path.join(self.writable, "copy", os.path.basename(root) or "project")
        self.home = os.path.join(self.writable, "home")
        self.temporary = os.path.join(self.writable, "tmp")
        self.sandbox = Sandbox([self.writable, self.events, self.log], os.path.join(folder, "refused"), options.allow)
        # Broken code has run since the copy was last restored.
        self.may_be_damaged = True
        self._allowed_variables = options.allow.env
        self._removed = set(filter(_WITHHELD.search, os.environ)).difference(options.allow.env)
        self._mirror = Mirror(root, self.copy, [options.cache_dir])
        self._replaced: dict[str, bytes] = {}

    async def begin(self) -> None:
        """Forgets the proof that used it before."""
        self.footprint = Footprint(self.root, self.copy, self.folder)
        self._replaced, self.may_be_damaged = {}, True
        for path in (self.events, self.log):
            open(path, "wb").close()
        await self.restore()
        self._mirror.used.clear()

    def relative(self, path: str) -> str:
        """The file itself may be a link: it then stands at the link's place in the copy."""
        folder = os.path.realpath(os.path.dirname(path))
        if is_inside(folder, os.path.realpath(self.root)):
            return os.path.relpath(os.path.join(folder, os.path.basename(path)), os.path.realpath(self.root))
        if not is_inside(path, self.root):
            raise ProofError(f"{path} is outside the project at {self.root}. Run `prove` from its own project.")
        return os.path.relpath(path, self.root)

    def in_copy(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.copy, self.relative(path)))

    def replace(self, path: str, content: bytes) -> None:
        """Gives the copy of `path` other content, which outlasts `restore`."""
        copy = self.in_copy(path)
        self._replaced[copy] = content
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        clear_for_writing(copy)
        with open(copy, "wb") as file:
            file.write(content)

    async def restore(self) -> None:
        """Undoes whatever broken code did to the copy."""
        if not self.may_be_damaged:
            return
        stop = Event()
        work = asyncio.ensure_future(asyncio.to_thread(self._restore, stop))
        try:
            await asyncio.shield(work)
        finally:
            # The folder must outlast the thread that writes.
            stop.set()
            await asyncio.wait([work])
        self.may_be_damaged = False

    def _restore(self, stop: Event) -> None:
        make_folder(self.writable)
        for folder in (self.home, self.temporary):
            remove(folder)
            os.mkdir(folder, 0o700)
        make_folder(os.path.dirname(self.copy))
        self._mirror.update(stop)
        for copy, content in list(self._replaced.items()):
            self.replace(os.path.join(self.root, os.path.relpath(copy, self.copy)), content)

    async def forget_reads(self) -> None:
        """Bytecode goes too, since it would be read in place of its source."""
        self.may_be_damaged = True
        await self.restore()
        self._mirror.remove_bytecode()

    def files_read(self) -> list[str]:
        return [path for path in self._mirror.files_read() if path not in self._replaced]

    @asynccontextmanager
    async def emptying(self, path: str) -> AsyncIterator[None]:
        """`path` is relative. It is restored first, since a run may have left a link to the outside in its place."""
        self.may_be_damaged = True
        await self.restore()
        with suppress(FileNotFoundError):
            os.truncate(os.path.join(self.copy, path), 0)
        try:
            yield
        finally:
            self.may_be_damaged = True
        await self.restore()

    def states_of_inputs(self, test_file: str) -> dict[str, str] | None:
        """Of all that the runs read or looked for, but `test_file`. None if any of it has changed meanwhile."""
        return self.footprint.states(self._mirror.files_used(), but=self.in_copy(test_file))

    def environment(self) -> dict[str, str]:
        kept = {name: self._redirected(value) for name, value in os.environ.items() if name not in self._removed}
        own = dict.fromkeys(("TMPDIR", "TEMP", "TMP", "GOTMPDIR"), self.temporary) | {"HOME": self.home}
        return kept | own | {name: os.environ[name] for name in self._allowed_variables if name in os.environ}

    def take_hindrances(self, variables: Collection[str], complaint: str) -> tuple[Hindrance, ...]:
        """What the last run was kept from, given the variables that it asked for and what it said as it failed."""
        removed = (
            Hindrance(f"asked for {name}, which `prove` removes", option("allow_env", name))
            for name in {*variables, *re.findall(r"\w+", complaint.upper())}
            if name in self._removed
        )
        at_home = (
            Hindrance(f"looked for ~{name}, and `prove` gives it an empty home folder", option("allow_env", "HOME"))
            for name in sorted(self.footprint.take_looks_inside(self.home))
            if os.path.isfile(os.path.expanduser(f"~{name}"))
        )
        return tuple(dict.fromkeys([*sorted(removed), *self.sandbox.take_hindrances(complaint), *at_home]))

    def removed_variables_in_use(self) -> list[str]:
        """Those that a file which the runs read names. A subprocess may have asked for them unseen."""
        named: set[str] = set()
        for path in self._mirror.files_used() if self._removed else ():
            with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
                named |= self._removed.intersection(re.findall(r"\w+", file.read(_SEARCHED_CHARACTERS).upper()))
        return sorted(named)

    def _redirected(self, value: str) -> str:
        """Paths into the project lead into the copy, except to what it leaves out, such as a virtual environment."""

        def redirect(path: str) -> str:
            if not is_inside(path, self.root):
                return path
            copy = self.copy + path.removeprefix(self.root)
            return path if os.path.exists(path) and not os.path.exists(copy) else copy

        return os.pathsep.join(map(redirect, value.split(os.pathsep)))


# What removes the copies, and those not in use by their roots.
_copies: ContextVar[tuple[ExitStack, dict[tuple[str, ProofOptions], list[Scratch]]]] = ContextVar("copies")


@contextmanager
def sharing_copies() -> Iterator[None]:
    """Within it, a copy serves one proof after another. At its end, every copy is removed."""
    with ExitStack() as stack:
        if _copies.get(None) is None:
            stack.callback(_copies.reset, _copies.set((stack, defaultdict(list))))
        yield


@asynccontextmanager
async def open_scratch(root: str, options: ProofOptions) -> AsyncIterator[Scratch]:
    with sharing_copies():
        stack, by_root = _copies.get()
        idle = by_root[root, options]
        for name in glob(_OLD_COPIES, root_dir=options.cache_dir):
            with suppress(OSError):
                remove(os.path.join(options.cache_dir, name))
        try:
            scratch = idle.pop() if idle else Scratch(root, stack.enter_context(temporary_folder(root)), options)
            await scratch.begin()
        except OSError as error:
            raise ProofError(
                f"The scratch copy cannot be made ({error}). Set TMPDIR to a writable folder with room."
            ) from error
        try:
            yield scratch
        finally:
            idle.append(scratch)
