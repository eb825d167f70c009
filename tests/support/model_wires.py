"""How each provider writes a reply, for the scripted server."""

import json

_STOPS = {
    "ollama": {"done": "stop", "cut": "length", "refused": "stop", "tools": "stop"},
    "chat": {"done": "stop", "cut": "length", "refused": "stop", "tools": "tool_calls"},
    "anthropic": {"done": "end_turn", "cut": "max_tokens", "refused": "refusal", "tools": "tool_use"},
}


def _stop(wire, say):
    return _STOPS[wire]["tools" if say.tool_calls and say.stop == "done" else say.stop]


def _ollama(say, tokens):
    message = {"role": "assistant", "content": say.text}
    if say.tool_calls:
        message["tool_calls"] = [{"function": {"name": name, "arguments": given}} for name, given in say.tool_calls]
    counts = {"prompt_eval_count": tokens[0], "eval_count": tokens[1]} if tokens else {}
    return {"model": "scripted", "message": message, "done": True, "done_reason": _stop("ollama", say), **counts}


def _chat(say, tokens):
    refused = say.stop == "refused"
    message = {"role": "assistant", "content": None if refused else say.text, "refusal": say.text if refused else None}
    if say.tool_calls:
        message["tool_calls"] = [
            {"id": f"call_{index}", "type": "function", "function": {"name": name, "arguments": json.dumps(given)}}
            for index, (name, given) in enumerate(say.tool_calls)
        ]
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": "scripted",
        "choices": [{"index": 0, "message": message, "finish_reason": _stop("chat", say)}],
        "usage": tokens and {"prompt_tokens": tokens[0], "completion_tokens": tokens[1], "total_tokens": sum(tokens)},
    }


def _responses(say, tokens):
    part = {"type": "output_text", "text": say.text, "annotations": []}
    if say.stop == "refused":
        part = {"type": "refusal", "refusal": say.text}
    output = [{"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [part]}]
    output += [
        {"type": "function_call", "call_id": f"call_{index}", "name": name, "arguments": json.dumps(given)}
        for index, (name, given) in enumerate(say.tool_calls)
    ]
    return {
        "status": "incomplete" if say.stop == "cut" else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if say.stop == "cut" else None,
        "output": output,
        "usage": tokens and {"input_tokens": tokens[0], "output_tokens": tokens[1], "total_tokens": sum(tokens)},
    }


def _anthropic(say, tokens):
    content = [{"type": "text", "text": say.text}] if say.text else []
    content += [
        {"type": "tool_use", "id": f"toolu_{index}", "name": name, "input": given}
        for index, (name, given) in enumerate(say.tool_calls)
    ]
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": content,
        "stop_reason": _stop("anthropic", say),
        "usage": tokens and {"input_tokens": tokens[0], "output_tokens": tokens[1]},
    }


# The end of each wire's path, the way to its schema in a request, and the writer of its reply.
WIRES = {
    "ollama": ("/api/chat", ("format",), _ollama),
    "chat": ("/chat/completions", ("response_format", "json_schema", "schema"), _chat),
    "responses": ("/responses", ("text", "format", "schema"), _responses),
    "anthropic": ("/v1/messages", ("output_config", "format", "schema"), _anthropic),
    "bedrock": ("/invoke", ("output_config", "format", "schema"), _anthropic),
}
