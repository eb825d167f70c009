"""Spares pytest's start the garbage collector, since imports leave little for it to find."""

import gc

_USUAL = gc.get_threshold()[0]
_RARELY = 500_001


def pause() -> None:
    gc.set_threshold(_RARELY)


def resume() -> None:
    """What the project has chosen meanwhile stands."""
    if gc.get_threshold()[0] == _RARELY:
        gc.set_threshold(_USUAL)
