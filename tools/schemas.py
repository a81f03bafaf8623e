"""Write the JSON schema of the options, from their declaration in the engine."""

import argparse
import json

from khfs_ref.core.deck import DECKS
from khfs_ref.core.rules import OPTIONS
from khfs_ref.rulebook import SPEC

PATH = SPEC / "schemas" / "options.schema.json"


def schema_text() -> str:
    deck = {"anyOf": [{"enum": list(DECKS)}, {"$ref": "common.schema.json#/$defs/custom_deck"}]}
    properties = {
        "deck": deck,
        **{option: {"enum": values} for option, values in OPTIONS.items()},
        "hand_size": {"type": ["integer", "null"], "minimum": 1},
        "house": {"$ref": "common.schema.json#/$defs/house"},
        "define": {"$ref": "common.schema.json#/$defs/define"},
        "wording": {"$ref": "common.schema.json#/$defs/wording"},
    }
    lines = ",\n".join(f'    "{key}": {json.dumps(value)}' for key, value in properties.items())
    return f"""{{
  "$schema": "https://json-schema.org/draft/2020-12/schema",
  "title": "The options, each with its standard value first",
  "type": "object",
  "additionalProperties": false,
  "properties": {{
{lines}
  }}
}}
"""


if __name__ == "__main__":
    argparse.ArgumentParser(prog="python -m tools.schemas", description=__doc__).parse_args()
    PATH.write_text(schema_text(), encoding="utf-8")
