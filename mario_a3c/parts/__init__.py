"""Users' own parts: a curiosity bonus, an encoder or a wrapper, each known as `module:name`.

A file holds only that name, and may be a stranger's. So a name leads to code only after the user
has handed over the object, or typed the name for `trust`. Either gives a `Part`.
"""

from mario_a3c.parts.importing import import_module, named_modules, trust
from mario_a3c.parts.names import KINDS, WRAPPERS, Given, Part, is_users, read_part
from mario_a3c.parts.using import find, named_in_errors, with_own_code

__all__ = [
    "KINDS",
    "WRAPPERS",
    "Given",
    "Part",
    "find",
    "import_module",
    "is_users",
    "named_in_errors",
    "named_modules",
    "read_part",
    "trust",
    "with_own_code",
]
