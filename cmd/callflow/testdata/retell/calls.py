"""Uses a callflow server as a team's back end uses Retell: only the base URL differs."""

import json
import sys
from typing import Any

from retell import NotFoundError, Retell
from retell.types import CallListResponse, PhoneCallResponse, WebCallResponse

base_url, key = sys.argv[1:]
client = Retell(api_key=key, base_url=base_url, max_retries=0)

for webhook in json.load(sys.stdin):
    parsed = json.loads(webhook["body"])
    PhoneCallResponse.model_validate(parsed["call"])
    body = json.dumps(parsed, separators=(",", ":"), ensure_ascii=False)
    print(parsed["event"], client.verify(body, api_key=key, signature=webhook["signature"]))

PhoneCallResponse.model_validate(client.call.with_raw_response.retrieve("first").json())
WebCallResponse.model_validate(client.call.with_raw_response.retrieve("second").json())
CallListResponse.model_validate(client.call.with_raw_response.list().json())

call = client.call.retrieve("first")
assert call.call_analysis is not None
print(call.call_status, call.disconnection_reason, call.call_analysis.user_sentiment, call.collected_dynamic_variables)


def ids(**request: Any) -> list[str]:
    """Follow the pages, one call to each."""
    page = client.call.list(limit=1, **request)
    found = [item.call_id for item in page.items]
    return found + ids(**{**request, "pagination_key": page.pagination_key}) if page.has_more else found


print(ids(), ids(sort_order="ascending"), client.call.list(include_total=True, limit=1).total)
print(ids(filter_criteria={"call_status": {"type": "enum", "op": "in", "value": ["ongoing"]}}))
print(ids(filter_criteria={"tool_calls": [{"name": "charge"}], "agent": [{"agent_id": "teller"}]}))

client.call.delete("first")
try:
    client.call.retrieve("first")
except NotFoundError:
    print("deleted, leaving", ids())
