"""TOML text to tables, with messages for the commonest slips."""

import tomllib
from decimal import Decimal
from typing import Any

from hopmap.errors import InputError


def parse_toml(text: str) -> dict[str, Any]:
    """Return the tables in `text`. Decimals keep the digits that were written."""
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not valid TOML: {error}. Mend that line.") from None
