"""The same flow as booking.yaml, in Pipecat Flows.

Each edge is a direct function, so one request chooses the edge and writes its values.
"""

from pipecat.flows import ConsolidatedFunctionResult, FlowManager, NodeConfig


async def give_details(flow_manager: FlowManager, name: str, day: str) -> ConsolidatedFunctionResult:
    """The caller gave a name and a day

    Args:
        name: The caller's full name
        day: The day wanted
    """
    flow_manager.state.update(name=name, day=day)
    return None, OFFER


async def book(flow_manager: FlowManager, name: str, day: str, time: str) -> ConsolidatedFunctionResult:
    """The caller accepts the time

    Args:
        name: The caller's full name
        day: The day wanted
        time: The time agreed, as HH:MM
    """
    calendar = flow_manager.state["calendar"]
    async with calendar.post("/book", json={"name": name, "day": day, "time": time}) as response:
        return await response.json(), GOODBYE


async def decline(flow_manager: FlowManager) -> ConsolidatedFunctionResult:
    """The caller wants no appointment"""
    return None, GOODBYE


def task(prompt: str) -> list[dict[str, str]]:
    return [{"role": "developer", "content": prompt}]


DEFAULTS = {"name": "the caller", "day": "that day"}
GREET = NodeConfig(
    name="greet",
    role_message="You book appointments for Maple Dental. Be brief.",
    task_messages=task("Greet the caller, and ask for a name and a day."),
    functions=[give_details, decline],
)
OFFER = NodeConfig(
    name="offer",
    task_messages=task("Offer ten o'clock on the day wanted, and answer any questions."),
    functions=[book, decline],
)
GOODBYE = NodeConfig(
    name="goodbye",
    task_messages=task("Give {{ name }} the confirmation for {{ day }}, if there is one, and say goodbye."),
)
