"""Reads one chat completion a line, and prints Mistral's complaint about it, or an empty line.

The argument says who judges: "validator" for mistral-common's own, as vLLM uses
it, or the version of a chat template that the package generates.
"""

import json
import sys
from collections.abc import Callable
from typing import Any, NoReturn

import jinja2
from mistral_common.exceptions import MistralCommonException
from mistral_common.integrations.chat_templates.chat_templates import generate_chat_template
from mistral_common.protocol.instruct.request import ChatCompletionRequest
from mistral_common.protocol.instruct.validator import ValidationMode, get_validator
from mistral_common.tokens.tokenizers.base import TokenizerVersion

Judge = Callable[[dict[str, Any]], object]


def refuse(why: str) -> NoReturn:
    raise MistralCommonException(why)


def validator() -> Judge:
    rules = get_validator(TokenizerVersion.v3, ValidationMode.serving)
    return lambda body: rules.validate_request(
        ChatCompletionRequest.from_openai(body["messages"], body["tools"], model=body["model"])
    )


def template(version: str) -> Judge:
    source = generate_chat_template(
        spm=False,
        tokenizer_version=TokenizerVersion(version),
        image_support=False,
        audio_support=False,
        thinking_support=False,
        default_system_prompt=None,
        plain_thinking_support=False,
        use_special_token_variables=False,
        model_settings_fields=None,
        reasoning_effort_values=None,
        reasoning_effort_default=None,
    )
    compiled = jinja2.Environment(extensions=["jinja2.ext.loopcontrols"]).from_string(source)
    return lambda body: compiled.render(messages=body["messages"], tools=body["tools"], raise_exception=refuse)


def main() -> None:
    judge = validator() if sys.argv[1] == "validator" else template(sys.argv[1])
    for line in sys.stdin:
        try:
            judge(json.loads(line))
            print(flush=True)
        except MistralCommonException as complaint:
            print(complaint.message, flush=True)


if __name__ == "__main__":
    main()
