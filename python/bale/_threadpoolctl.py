"""Lets threadpoolctl list and limit bale's threads."""

import threadpoolctl

from . import _core
from ._config import config


class Controller(threadpoolctl.LibController):  # type: ignore[misc]
    user_api = internal_api = "bale"
    filename_prefixes = ("_core.abi3",)
    check_symbols = ("bale_python_module",)

    def get_num_threads(self) -> int:
        return _core.settings()[0]

    def set_num_threads(self, num_threads: int) -> None:
        config(threads=num_threads)

    def get_version(self) -> str:
        return _core.version


threadpoolctl.register(Controller)
