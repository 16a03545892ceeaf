"""Two idioms that Python spells with the same special methods as others, and that would lose a
write. Only the caller's present instruction tells them apart."""

import dis
from types import FrameType


def stores_back(frame: FrameType) -> bool:
    """Whether its operator is that of `x[key] += y`, and not of `x += y`.

    Only the first goes on to swap three or more operands.
    """
    following = frame.f_code.co_code[frame.f_lasti + 2 :].lstrip(b"\0")  # past its caches
    return following[0] == dis.opmap["SWAP"] and following[1] > 2


def calls_shuffle(frame: FrameType) -> bool:
    """Whether an assignment comes from NumPy's `shuffle`, which is compiled and so has no frame."""
    code = frame.f_code
    return "shuffle" in code.co_names and "CALL" in dis.opname[code.co_code[frame.f_lasti]]
