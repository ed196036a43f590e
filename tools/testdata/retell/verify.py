"""Checks requests as a FastAPI endpoint does, from the body that it has parsed."""

import json
import sys

from retell import Retell
from retell.types import PhoneCallResponse

retell = Retell(api_key="key")
for request in json.load(sys.stdin):
    parsed = json.loads(request["body"])
    if "call" in parsed:
        PhoneCallResponse.model_validate(parsed["call"])
    body = json.dumps(parsed, separators=(",", ":"), ensure_ascii=False)
    print(json.dumps(retell.verify(body, api_key="key", signature=request["signature"])))
