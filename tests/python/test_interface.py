"""The C interface lasts: it is compatible with the last release's, and has room that is checked."""

import re
import subprocess
import sys

import pytest
from support import ROOT

sys.path.append(str(ROOT))
from scripts import abi

LIBRARY = ROOT / "build/lib/libbale.so"
INCLUDE = ROOT / "include"

# These never grow. Any other struct needs `reserved`.
FIXED = {
    "arrays", "bytes", "doubles", "error", "extents", "halo", "integers", "number", "optional_bool",
    "optional_double", "optional_integer", "signature", "texts", "typed_data",
}  # fmt: skip
# The first cannot fail, and the second takes only what the library has filled.
EXEMPT = {"bale_keeps_stored_values", "bale_upload_read"}


def test_it_is_compatible_with_the_last_release():
    assert abi.main(str(LIBRARY)) is None


HEADER = """#include <stddef.h>
#define BALE_MOST 16
typedef enum bale_mode { BALE_A, BALE_B } bale_mode;
typedef struct bale_options { int level; long size; long reserved[2]; } bale_options;
int bale_version(const bale_options *options);
"""


@pytest.fixture(scope="module")
def interface_of(tmp_path_factory):
    def interface(header):
        folder = tmp_path_factory.mktemp("include")
        (folder / "bale").mkdir()
        (folder / "bale/bale.h").write_text(header)
        return abi.interface(LIBRARY, folder)

    return interface


def test_the_check_allows_additions_and_finds_what_breaks_programs(interface_of):
    old = interface_of(HEADER)
    grown = HEADER.replace("long reserved[2]", "double more; long reserved[1]")
    assert not abi.broken(old, interface_of(grown.replace("BALE_B", "BALE_B, BALE_C")))

    changed = HEADER.replace("BALE_B", "BALE_C, BALE_B").replace("16", "32")
    changed = changed.replace("int level;", "float level; long more;").replace(
        "int bale", "long bale"
    )
    new = interface_of(changed)
    assert abi.broken(old, new) == [
        "BALE_B = 1",
        "BALE_MOST = 16",
        "bale_options has 32 bytes",
        "bale_options.level at 0: int",
        "bale_options.size at 8: long",
        "bale_version: int (const bale_options *)",
    ]
    assert not abi.broken(["libbale.so.0", *old[1:]], new)
    assert interface_of(HEADER + "int bale_never_exported(void);") == old


@pytest.fixture(scope="module")
def declared():
    nodes = abi.declarations(INCLUDE)
    structs = {
        node["name"]: {
            f.get("name"): f["type"]["qualType"] for f in abi.children(node, "FieldDecl")
        }
        for node in nodes
        if node.get("completeDefinition")
    }
    aliases = {n["name"]: n["type"]["qualType"] for n in nodes if n["kind"] == "TypedefDecl"}
    structs |= {name: structs[same] for name, same in aliases.items() if same in structs}
    return structs, [node for node in nodes if node["kind"] == "FunctionDecl"]


def test_every_struct_has_room_or_is_fixed(declared):
    full = {name for name, fields in declared[0].items() if "reserved" not in fields}
    assert full == {f"bale_{name}" for name in FIXED}


def spoiled(structs, name):
    """Initializers with a 1 at the end of one `reserved`: its own, or that of a struct within."""
    fields = structs.get(name, {})
    if "reserved" in fields:
        last = int(re.search(r"\[(\d+)\]", fields["reserved"])[1]) - 1
        yield name, f"{{.reserved[{last}] = {'(void *)' * ('*' in fields['reserved'])}1}}"
    counts = "".join(f", .{field} = 1" for field in fields if field and field.endswith("_count"))
    for field, spelling in fields.items():
        found = re.fullmatch(r"(?:const )?(?:struct )?(bale_\w+)( \*)?", spelling)
        if found and found[1] != name:
            for culprit, value in spoiled(structs, found[1]):
                yield culprit, f"{{.{field} = {f'&({found[1]})' * bool(found[2])}{value}{counts}}}"


def harmless(spelling):
    handles = {"context", "array", "group", "expression"}
    if (found := re.fullmatch(r"(?:const )?bale_(\w+) \*", spelling)) and found[1] in handles:
        return found[1]
    if spelling in ("bale_number", "bale_integers", "bale_doubles", "bale_texts"):
        return f"({spelling}){{0}}"
    if spelling.startswith("bale_optional"):
        return f"({spelling}){{0}}"
    known = {
        "bale_error *": "&error",
        "const char *": '"x"',
        "const bale_dtype *": "BALE_FLOAT64",
        "bale_array *const *": "&array",
        "bale_arrays": "BALE_ARRAYS(array)",
    }
    return known.get(spelling, "(void *)(char[8192]){0}" if "*" in spelling else "1")


PROGRAM = """#include <bale/bale.h>
#include <stdio.h>
#include <string.h>
static bale_error error;
static bale_context *context;
static bale_array *array;
static bale_group *group;
static bale_expression *expression;
static void expect(bale_status status, const char *function, const char *culprit) {
    if (status != BALE_ERROR_UNSUPPORTED || !strstr(error.message, culprit))
        printf("%%s takes %%s (%%s)\\n", function, culprit, status ? error.message : "");
}
int main(void) {
    if (bale_context_new(&context, NULL, NULL) ||
        bale_ones(&array, context, NULL, 1, (int64_t[]){2}, NULL, NULL) ||
        bale_save(array, "g.bale::a", NULL, NULL) ||
        bale_open_any(NULL, &group, context, "g.bale", NULL, NULL) ||
        bale_prepare(&expression, context, "1", NULL))
        return 1;
    %s
}
"""


def test_every_call_refuses_a_struct_whose_room_is_in_use(declared, tmp_path):
    structs, functions = declared
    calls, culprits = [], set()
    for function in functions:
        name = function["name"]
        types = [each["type"]["qualType"] for each in abi.children(function, "ParmVarDecl")]
        for at, spelling in enumerate(types):
            found = re.fullmatch(r"const (bale_\w+) \*", spelling)
            for culprit, value in spoiled(structs, found and name not in EXEMPT and found[1]):
                arguments = [harmless(each) for each in types]
                arguments[at] = f"&({found[1]}){value}"
                words = "its options" if name.endswith("_with") else culprit
                calls.append(
                    f'{{ expect({name}({", ".join(arguments)}), "{name}", "of {words} "); }}'
                )
                culprits.add(culprit)
    assert {"bale_index", "bale_io", "bale_s3_options", "bale_sum_options"} <= culprits
    (tmp_path / "calls.c").write_text(PROGRAM % "\n".join(calls))
    build = ["clang", "-w", "-I", INCLUDE, "calls.c", LIBRARY, f"-Wl,-rpath,{LIBRARY.parent}"]
    subprocess.run(build, cwd=tmp_path, check=True)
    taken = subprocess.check_output(["./a.out"], cwd=tmp_path, text=True)
    assert not taken, taken
