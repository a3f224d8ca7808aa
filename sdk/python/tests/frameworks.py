"""Each real framework, with a model that makes one tool call and then repeats the result that it was given.

As a program, this is a backend that can be killed: frameworks.py FRAMEWORK USER TURN COMMAND.
"""

import asyncio
import json
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Unpack

from onceward import AsyncOnceward, AsyncTurn, CallOptions, OnProgress
from world import shell

if TYPE_CHECKING:  # each takes seconds to import, and the program needs only one
    import agents
    import pydantic_ai.models

CALL_ID = "call_1"


def openai_model(name: str, args: Mapping[str, object] | str) -> "agents.Model":
    from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call

    repeat = ModelStep.respond(lambda call: [assistant_message(str(call.input[-1]["output"]))])
    return ScriptedModel([[function_call(name, args, call_id=CALL_ID)], repeat])


def pydantic_model(name: str, args: Mapping[str, object] | str) -> "pydantic_ai.models.Model":
    from pydantic_ai.messages import ModelMessage, ModelResponse, TextPart, ToolCallPart, ToolReturnPart
    from pydantic_ai.models.function import AgentInfo, FunctionModel

    async def respond(messages: list[ModelMessage], _: AgentInfo) -> ModelResponse:
        if len(messages) == 1:
            return ModelResponse([ToolCallPart(name, args if isinstance(args, str) else json.dumps(args), CALL_ID)])
        result = messages[-1].parts[-1]
        assert isinstance(result, ToolReturnPart), "the model was told to try again"
        return ModelResponse([TextPart(f"{result.content}{[file.media_type for file in result.files] or ''}")])

    return FunctionModel(respond)


async def converse(
    framework: str,
    turn: AsyncTurn,
    args: Mapping[str, object] | str,
    name: str = "terminal",
    on_progress: OnProgress | None = None,
    **options: Unpack[CallOptions],
) -> str:
    """Return what the model read."""
    if framework == "openai_agents":
        import agents

        from onceward import openai_agents

        tools = openai_agents.desktop_tools(turn, on_progress=on_progress, **options)
        agent = agents.Agent(name="test", model=openai_model(name, args), tools=tools)
        result = await agents.Runner.run(agent, "Go.", run_config=agents.RunConfig(tracing_disabled=True))
        return str(result.final_output)

    from pydantic_ai import Agent

    from onceward.pydantic_ai import desktop_tools

    other = Agent(pydantic_model(name, args), tools=desktop_tools(turn, on_progress=on_progress, **options))
    return (await other.run("Go.")).output


async def main(framework: str, user: str, turn: str, command: str) -> None:
    async with AsyncOnceward() as client:
        await converse(framework, await client.turn(turn, user=user), shell(command))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
