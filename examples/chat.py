"""Chat with a language model in the terminal. Ctrl-C ends a reply, and Ctrl-D the chat."""

import argparse
import contextlib
from pathlib import Path
from typing import Any

import eagerops as eo
from eagerops import generation


def reply_to(llm: generation.Pipeline, messages: list[dict[str, str]], **options: Any) -> str:
    pieces = []
    with contextlib.suppress(KeyboardInterrupt):
        for piece in llm.stream_chat(messages, **options):
            print(piece, end="", flush=True)
            pieces.append(piece)
    print()
    return "".join(pieces)


def converse(llm: generation.Pipeline, system: str | None, **options: Any) -> None:
    messages = [{"role": "system", "content": system}] if system else []
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        while True:
            if line := input("> ").strip():
                messages.append({"role": "user", "content": line})
                reply = reply_to(llm, messages, **options)
                messages.append({"role": "assistant", "content": reply})
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="an exported model that has a chat template")
    parser.add_argument("--system", help="instructions that come before the conversation")
    parser.add_argument("--temperature", type=float, default=0, help="0 takes the likeliest token")
    parser.add_argument("--max-new-tokens", type=int, default=512, help="the most in one reply")
    parser.add_argument("--variant", default="", help="the end of the files' names, such as q4")
    parser.add_argument("--device", default="cpu", help="cpu, cuda, webgpu or auto")
    arguments = parser.parse_args()
    options = {"max_new_tokens": arguments.max_new_tokens, "do_sample": arguments.temperature > 0}
    if arguments.temperature:
        options["temperature"] = arguments.temperature
    try:
        llm = generation.load(arguments.folder, arguments.device, variant=arguments.variant)
        converse(llm, arguments.system, **options)
    except eo.Error as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
