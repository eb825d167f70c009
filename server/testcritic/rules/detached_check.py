"""A check that runs where its failure cannot reach the test.

## Why it matters
An exception in another thread ends only that thread. A promise or timer that the test does not wait for may run after
the test has passed. Mocha drops such a promise's failure. Other JavaScript runners report it if they are still running,
but often against another test, or against none.

## Example
    def worker():
        assert counter.hit() == 1

    thread = threading.Thread(target=worker)
    thread.start()
    thread.join()

## Instead
    with ThreadPoolExecutor() as pool:
        pool.submit(worker).result()

## Not reported
A future whose result is read, which carries the failure back. Projects that make pytest's warning about thread
exceptions an error. `t.Error` in a goroutine.
"""

from typing import Literal

from testcritic import excuses
from testcritic.excuses.types import Excuse
from testcritic.rules.defect import Defect, Explanation

_WAIT = "Await it, or return it from the test."
_CASES = {
    "thread": ("it runs in another thread, and its failure ends only that thread", "Check the result after `join`."),
    "task": ("it runs in a task whose result nothing asks for", "Keep the task, and wait for its result."),
    "timer": ("it runs in a timer that the test does not wait for", "Wait for the timer, or use fake timers."),
    "promise": ("it runs in a promise that the test does not wait for", _WAIT),
    "dropped promise": ("nothing waits for its promise", _WAIT),
    "callback": ("it runs in a callback that the test does not wait for", "Make the test wait for the callback."),
}


class DetachedCheck(Defect, frozen=True):
    UNFINISHED = True
    FIX = "wait"
    EXCUSES = (excuses.WORK_FOLLOWS,)

    where: Literal["thread", "task", "timer", "promise", "callback", "dropped promise"]
    # The function whose promise is dropped.
    name: str = ""
    cuts_work_short: bool = False
    # The runner, if it still reports a failure that comes after the test has passed.
    runner: str = ""

    def excuses(self) -> tuple[Excuse, ...]:
        return self.EXCUSES if self.cuts_work_short else ()

    def explain(self, cause: str) -> Explanation:
        because, hint = _CASES[self.where]
        checks, related = "this check", "It is started here."
        if self.where == "dropped promise":
            checks, related = f"the checks in {f'`{self.name}`' if self.name else 'this function'}", ""
        if not self.runner:
            return Explanation(f"T{checks[1:]} cannot fail the test: {because}.", hint, related)
        late = f"On a failure, {self.runner} may blame another test or the whole run, or never see it."
        return Explanation(f"The test can pass without {checks}: {because}. {late}", hint, related)
