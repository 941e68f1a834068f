"""Every setting, and how a run comes by its values.

To add a setting, declare it with `setting(...)` in one of `groups/`. That one line gives it a flag,
a key in config files and a keyword of `Config`, and says when it applies. Then give stored agents a
value for it in `storage/migrate.py`'s `_FORMATS`, and run `scripts/list-settings.py` for the docs.

    groups/         the declarations
    fields.py       `setting`, and reading a value as people type it
    conditions.py   when a setting applies, and what it requires
    conflicts.py    checks those conditions
    table.py        all the groups as one table
    resolve.py      lays defaults, a preset, a saved run and the user's choices over each other
    config.py       `Config`, the result
"""
