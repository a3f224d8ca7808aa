"""The user's desktop tools for Pydantic AI. Install `onceward[pydantic-ai]`."""

import base64
from typing import Any, Unpack

from pydantic_ai import BinaryContent, RunContext, Tool
from pydantic_ai.exceptions import ToolFailed, UserError

from onceward import AsyncTurn, CallOptions, OnProgress
from onceward._blocks import text_and_images
from onceward.types import ModelTool

__all__ = ["desktop_tools"]


def desktop_tools(
    turn: AsyncTurn, *, on_progress: OnProgress | None = None, **options: Unpack[CallOptions]
) -> list[Tool[Any]]:
    """Return the turn's tools, for `Agent(tools=...)`.

    The model's tool call id is the key, so a run that is resumed repeats no effect. Cancelling a run stops its calls.
    """

    def adapt(tool: ModelTool) -> Tool[Any]:
        async def invoke(context: RunContext[Any], /, **arguments: object) -> str | list[str | BinaryContent]:
            if not context.tool_call_id:
                raise UserError("a desktop tool needs the model's tool call id, which is its key")
            content = await turn.call_tool(
                context.tool_call_id, tool.name, arguments, on_progress=on_progress, **options
            )
            text, images = text_and_images(content)
            if content.is_error and not images:
                raise ToolFailed(text)  # and never ModelRetry, which would tell the model to run it again
            shown = [BinaryContent(base64.b64decode(image.data), media_type=image.media_type) for image in images]
            return [text, *shown] if shown else text

        return Tool.from_schema(
            invoke, tool.name, tool.description, tool.input_schema, takes_ctx=True, strict=tool.strict
        )

    return [adapt(tool) for tool in turn.tools]
