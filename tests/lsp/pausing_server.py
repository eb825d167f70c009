"""`testcritic`, where the user's pause ends on a request, and never by the clock."""

import asyncio

from testcritic.cli.main import main
from testcritic.lsp import session, stdio

paused = asyncio.Event()


async def end_pauses(_params):
    # Lets the wait of the last keystroke start, and afterwards end.
    await asyncio.sleep(0)
    paused.set()
    paused.clear()
    await asyncio.sleep(0)
    return True


class PausingServer(stdio.Server):
    def __init__(self, flags):
        super().__init__(flags)
        self.rpc.feature("test/pause")(end_pauses)


if __name__ == "__main__":
    session.pause = paused.wait
    stdio.Server = PausingServer
    main()
