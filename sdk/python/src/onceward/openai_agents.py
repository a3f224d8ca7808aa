"""The user's desktop tools for the OpenAI Agents SDK. Install `onceward[openai-agents]`."""

import json
from typing import Any, Unpack

from agents import FunctionTool, Tool, ToolOutputImage, ToolOutputText
from agents.tool_context import ToolContext

from onceward import AsyncTurn, CallOptions, OnProgress, _wire
from onceward._blocks import text_and_images
from onceward.types import ModelTool

__all__ = ["desktop_tools"]


def desktop_tools(
    turn: AsyncTurn, *, on_progress: OnProgress | None = None, **options: Unpack[CallOptions]
) -> list[Tool]:
    """Return the turn's tools, for `Agent(tools=...)`.

    The model's tool call id is the key, so a run that is resumed repeats no effect. Cancelling a run stops its calls.
    """

    def adapt(tool: ModelTool) -> Tool:
        async def invoke(context: ToolContext[Any], arguments: str) -> str | list[ToolOutputText | ToolOutputImage]:
            content = await turn.call_tool(
                context.tool_call_id, tool.name, _parse(arguments), on_progress=on_progress, **options
            )
            text, images = text_and_images(content)
            shown = [ToolOutputImage(image_url=f"data:{image.media_type};base64,{image.data}") for image in images]
            return [ToolOutputText(text=text), *shown] if shown else text

        return FunctionTool(tool.name, tool.description, tool.input_schema, invoke, strict_json_schema=tool.strict)

    return [adapt(tool) for tool in turn.tools]


def _parse(arguments: str) -> object:
    """Leave what is not JSON as text, for the server to tell the model so."""
    try:
        parsed = json.loads(arguments or "{}")
        _wire.encode(parsed)
    except (ValueError, RecursionError):
        return arguments
    return parsed
