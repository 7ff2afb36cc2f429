"""A user's own policy, named on the command line as FILE.py:NAME or MODULE:NAME."""

import inspect
import os
import re
import sys
import traceback
from functools import cache
from importlib import import_module, util
from pathlib import Path
from types import ModuleType

import cloudpickle

from pybridge.agent.policy import Policy, as_policy
from pybridge.errors import PybridgeError
from pybridge.settings import suggest

_files: set[str] = set()  # of the code that has been named


def load_code(word: str) -> Policy:
    """NAME is a policy, or a class or function that makes one from no arguments."""
    source, _, name = word.rpartition(":")
    if os.path.lexists(word):
        raise PybridgeError(
            f"{word} is both a path here and a name for code. Write ./{word}, or rename the path."
        )
    is_file = source.endswith(".py")
    module = _run_file(Path(source).expanduser().absolute()) if is_file else _import(source)
    if not hasattr(module, name):
        names = [key for key, value in vars(module).items() if hasattr(value, "sensor")]
        advice = suggest(name, names) if names else "define a policy of that name."
        raise PybridgeError(f"{source} has no {name!r}; {advice}")
    thing = getattr(module, name)
    if inspect.isclass(thing) or (inspect.isfunction(thing) and not hasattr(thing, "sensor")):
        try:
            inspect.signature(thing).bind()
        except TypeError:
            raise PybridgeError(
                f"{word} needs arguments. Name a policy, which has a `sensor`, or a class or "
                "function that makes one from none."
            ) from None
        thing = thing()
    return as_policy(thing)


@cache
def _run_file(path: Path) -> ModuleType:
    # Under a name of its own, so that a random.py replaces no module and no main guard opens.
    spec = util.spec_from_file_location(f"pybridge_policy_{len(_files)}", path)
    if not (spec and path.is_file()):
        raise PybridgeError(f"There is no file {path}. Check the path.")
    _files.add(str(path))
    sys.path.append(str(path.parent))  # for what it imports from beside it
    module = sys.modules[spec.name] = util.module_from_spec(spec)
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    cloudpickle.register_pickle_by_value(module)  # workers elsewhere do not have the file
    return module


def _import(name: str) -> ModuleType:
    sys.path.append(str(Path.cwd()))
    try:
        spec = util.find_spec(name)
    except ModuleNotFoundError:
        spec = None
    if not spec:
        raise PybridgeError(f"There is no module {name}. Install it, or give FILE.py:NAME.")
    _files.add(str(spec.origin))
    return import_module(name)


def fault_of(error: Exception) -> str | None:
    """One line for an error that passed through the user's code, here or on a worker."""
    places = re.findall(r'File "(.+)", line (\d+)', "".join(traceback.format_exception(error)))
    for file, line in reversed(places):
        if file in _files:
            return f"{file}, line {line}: {type(error).__name__}: {error}"
    return None
