"""rlstab as a user of the Python package sees it, with rationals passed as text."""

import json

import rlstab

SEARCH_SECONDS = 0.03


def as_text(data):
    return json.dumps(data, default=str)


def ask(command, model, options, **more):
    """The result's JSON, as a dictionary."""
    options = {"threads": 1, "progress": False, **options, **more}
    if command != "simulate":
        options.setdefault("time_limit", SEARCH_SECONDS)
    result = getattr(rlstab, command)(json.loads(as_text(model)), **options)
    return json.loads(result.to_json())
