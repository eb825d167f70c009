"""`testcritic`, with one more request that names the tasks which are alive on any of the server's event loops."""

import asyncio
import gc

from testcritic.cli.main import main
from testcritic.lsp import stdio


def live_tasks(_params):
    tasks = (one for one in gc.get_objects() if isinstance(one, asyncio.Task) and not one.done())
    return sorted(task.get_coro().__name__ for task in tasks)


class CountingServer(stdio.Server):
    def __init__(self, flags):
        super().__init__(flags)
        self.rpc.feature("test/tasks")(live_tasks)


if __name__ == "__main__":
    stdio.Server = CountingServer
    main()
