"""usage: python -m scripts.typed_calls LIBRARY [--check]

Writes include/bale/functions/ and src/api/typed/generated/ from the table of a built library. With
--check it only names the files that are out of date.
"""

import subprocess
import sys
import textwrap
from pathlib import Path

from .lexicon import TOPICS
from .model import TYPES, Function, Parameter, read_table

ROOT = Path(__file__).parents[2]
NOTICE = "`make calls` writes this file from the table of functions."


def comment(*sentences: str) -> str:
    lines = textwrap.wrap(" ".join(filter(None, sentences)), 94, break_on_hyphens=False)
    return "/* " + "\n * ".join(lines) + " */\n"


def declare(parameter: Parameter) -> str:
    return TYPES[parameter.kind][0] + parameter.spelling


def leading(function: Function) -> list[tuple[str, str]]:
    """The declaration and the name of each parameter before the options."""
    listed = [(f"bale_array **{name}", name) for name in function.outputs]
    listed = listed or [("bale_results *results", "results")]
    listed += [("bale_context *context", "context")] * function.takes_context
    given = [*function.parameters, *filter(None, [function.axis])]
    return listed + [(declare(each), each.spelling) for each in given]


def prototype(function: Function, with_options: bool) -> str:
    words = [declaration for declaration, _ in leading(function)]
    words += [f"const {function.symbol}_options *options"] * with_options + ["bale_error *error"]
    return f"bale_status {function.symbol}{'_with' * with_options}({', '.join(words)})"


def options_struct(function: Function) -> str:
    fields = "".join(f"{declare(each)}; /* {each.default} */\n" for each in function.options)
    name = f"{function.symbol}_options"
    reserved = f"uint64_t reserved[{function.reserved_words}]; /* zero */\n"
    return f"typedef struct {name} {{\n{fields}{reserved}}} {name};\n"


def field_table(function: Function) -> str:
    name = f"{function.symbol}_options"
    rows = [
        f'{{"{each.name}", BALE_TYPED_{each.kind.upper()}, offsetof({name}, {each.spelling})}}'
        for each in function.options
    ]
    rows.append(f"{{.offset = offsetof({name}, reserved)}}")
    return (
        f'_Static_assert(sizeof({name}) == BALE_TYPED_OPTIONS_SIZE, "its size");\n'
        f"static const bale_typed_option {function.symbol[5:]}_fields[] = "
        f"{{{', '.join(rows)}}};\n\n"
    )


def body(function: Function, owner: Function) -> str:
    def described(each: Parameter) -> str:
        return f'{{"{each.name}", BALE_TYPED_{each.kind.upper()}, &{each.spelling}}}'

    outputs = function.outputs
    parts = [f'"{function.name}"']
    parts += [f"{len(outputs)}, {{{', '.join(outputs)}}}" if outputs else ".results = results"]
    parts += [".context = context"] * function.takes_context
    if function.parameters:
        parts.append(f".parameters = {{{', '.join(map(described, function.parameters))}}}")
    if function.axis:
        parts.append(f".axis = {described(function.axis)}")
    if function.options:
        parts.append(f".fields = {owner.symbol[5:]}_fields, .options = options")
    call = f"const bale_typed_call call = {{{', '.join(parts)}}};"
    return f"{{\n{call}\nreturn bale_call_typed(&call, error);\n}}\n\n"


def write_topic(topic: str, functions: list[Function]) -> dict[str, str]:
    guard = f"BALE_FUNCTIONS_{topic.upper()}_H"
    header = comment(f"{TOPICS[topic]}.", "arguments.h has the conventions.", NOTICE)
    header += f'#ifndef {guard}\n#define {guard}\n\n#include "../arguments.h"\n\n'
    header += "BALE_BEGIN_DECLS\n\n"
    source = comment(NOTICE) + '#include "api/typed/typed.h"\n\n'
    source += f"#include <bale/functions/{topic}.h>\n\n"
    owners: dict[tuple[Parameter, ...], Function] = {}
    for function in functions:
        owner = owners.setdefault(tuple(function.options), function)
        header += comment(function.summary, f"In Python, `{function.name}({function.signature})`.")
        header += f"BALE_API BALE_MUST_CHECK {prototype(function, False)};\n"
        if function.options:
            alias = f"typedef {owner.symbol}_options {function.symbol}_options;\n"
            header += options_struct(function) if owner is function else alias
            header += f"BALE_API BALE_MUST_CHECK {prototype(function, True)};\n"
            source += field_table(function) if owner is function else ""
            names = ", ".join(name for _, name in leading(function))
            source += f"{prototype(function, False)} {{\n"
            source += f"return {function.symbol}_with({names}, NULL, error);\n}}\n\n"
        header += "\n"
        source += prototype(function, bool(function.options)) + body(function, owner)
    return {
        f"include/bale/functions/{topic}.h": header + "BALE_END_DECLS\n\n#endif\n",
        f"src/api/typed/generated/{topic}.c": source,
    }


def formatted(name: str, text: str) -> str:
    command = ["clang-format", f"--assume-filename={ROOT / name}"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def main() -> int:
    topics: dict[str, list[Function]] = {}
    for function in read_table(Path(sys.argv[1])):
        topics.setdefault(function.topic, []).append(function)
    stale = 0
    for topic, functions in topics.items():
        for name, text in write_topic(topic, functions).items():
            path, wanted = ROOT / name, formatted(name, text)
            if path.exists() and path.read_text() == wanted:
                continue
            if "--check" in sys.argv:
                print(f"{name} is out of date; run `make calls`")
                stale += 1
            else:
                path.write_text(wanted)
    return 1 if stale else 0


sys.exit(main())
