"""Uses each library of the `text` extra: a tokenizer, a chat template and a schema."""

import json

from eagerops import generation

messages = [{"role": "user", "content": "hello"}]
schema = {"enum": ["yes", "no"]}
print(json.loads(generation.load("model").chat(messages, json_schema=schema, max_new_tokens=20)))
