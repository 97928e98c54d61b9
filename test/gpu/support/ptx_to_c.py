"""Translates the PTX on standard input to C for the stand-in driver. It knows the instructions that LLVM emits.

Every register is a uint64_t. A parameter is an array of bytes, and all spaces share the host's addresses.
"""

import re
import sys

PRELUDE = """#include <math.h>
#include <stdint.h>
#include <string.h>
#include "threads.h"
typedef float f32; typedef double f64; typedef _Bool pred;
typedef int8_t s8; typedef int16_t s16; typedef int32_t s32; typedef int64_t s64; typedef __int128 s128;
typedef uint8_t u8, b8; typedef uint16_t u16, b16; typedef uint32_t u32, b32; typedef uint64_t u64, b64;
typedef unsigned __int128 u128;
#define AS(type, bits) ((union { u64 word; type value; }){bits}).value
#define BITS(type, x) ({ union { u64 word; type value; } both = {0}; both.value = (x); both.word; })
"""

# In terms of the operands {0}, {1}, ..., the type {t}, its width {n}, and the types {u} and {w}: unsigned, and wider.
FORMULAS = {
    "mov": "{0}", "cvta": "{0}", "add": "{0} + {1}", "sub": "{0} - {1}", "mul": "{0} * {1}", "mad": "{0} * {1} + {2}",
    "mul.hi": "({w}){0} * {1} >> {n}", "div": "{0} / {1}", "rem": "{0} % {1}", "rcp": "1 / {0}", "neg": "-{0}",
    "fma": "({n} == 32 ? fmaf({0}, {1}, {2}) : fma({0}, {1}, {2}))", "sqrt": "sqrt({0})",
    "abs": "(signbit((f64){0}) ? -{0} : {0})", "copysign": "copysign({1}, {0})",
    "min": "({1} < {0} || {0} != {0} ? {1} : {0})", "max": "({0} < {1} || {0} != {0} ? {1} : {0})",
    "and": "{0} & {1}", "or": "{0} | {1}", "xor": "{0} ^ {1}", "not": "~{0}", "not.pred": "!{0}",
    "shl": "((u32){1} < {n} ? ({u}){0} << (u32){1} : 0)", "shr": "({w}){0} >> ((u32){1} < {n} ? (u32){1} : {n})",
    "bfe": "({t})(({u}){0} << ({n} - {1} - {2})) >> ({n} - {2})", "selp": "((pred){2} ? {0} : {1})",
    "clz": "({0} ? __builtin_clzll({0}) - (64 - {n}) : {n})", "popc": "__builtin_popcountll({0})",
    "shf.l": "((u64){1} << 32 | {0}) << ({2} & 31) >> 32", "shf.r": "((u64){1} << 32 | {0}) >> ({2} & 31)",
}  # fmt: skip
COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
ROUNDINGS = {"rzi": "trunc", "rmi": "floor", "rpi": "ceil", "rni": "rint"}
SPECIAL = {"%tid.x": "place.thread", "%ctaid.x": "place.block", "%ntid.x": "place.block_size"}
VARIABLE = (
    r"\.(param|local|shared|global) (?:\.align \d+ )?\.(\w+) (?:\.ptr (?:\.global )?\.align \d+ )?([\w$]+)(\[\d+\])?"
)


def word(operand: str) -> str:
    if operand in SPECIAL:
        return SPECIAL[operand]
    if re.fullmatch(r"0[fd][0-9A-F]+", operand):
        return f"0x{operand[2:]}U"
    return "(u64)" + re.sub(r"[\[\]]", "", operand).replace("%", "_")


def value(kind: str, operand: str) -> str:
    return f"AS({kind}, {word(operand)})" if kind[0] == "f" else f"({kind}){word(operand)}"


def assign(kind: str, target: str, formula: str) -> str:
    result = f"BITS({kind}, {formula})" if kind[0] == "f" else f"({kind})({formula})"
    return "" if target == "_" else f"{target.replace('%', '_')} = {result};"


def parts(operand: str) -> list[str]:
    return operand.strip("{}() ").replace(" ", "").split(",")


def access(name: str, options: list[str], operands: list[str]) -> str:
    kind = options[-1].replace("f", "b")
    address, registers = operands[::-1] if name == "ld" else operands
    size = f"sizeof({kind}) * {len(parts(registers))}"
    text = f"check_access({word(address)}, {size}, {int('global' in options)});"
    for position, register in enumerate(parts(registers)):
        element = f"(({kind}*)({word(address)}))[{position}]"
        text += assign(kind, register, element) if name == "ld" else f"{element} = {value(kind, register)};"
    return text


def comparison(test: str, a: str, b: str) -> str:
    unordered = f"({a} != {a} || {b} != {b})"
    if test in ("nan", "num"):
        return ("" if test == "nan" else "!") + unordered
    return f"({unordered} ? {int(test.endswith('u'))} : {a} {COMPARISONS[test[:2]]} {b})"


def instruction(text: str) -> str:
    head, _, rest = text.partition(" ")
    name, *options = head.split(".")
    operands = [operand.strip() for operand in re.findall(r"\s*(\{[^}]*\}|\([^)]*\)|[^,]+)", rest)]
    if name in ("bar", "barrier"):
        return "await_block();"
    if name in ("ret", "bra"):
        return f"goto {rest};" if rest else "return;"
    if name == "call":
        (callee,) = (operand for operand in operands if operand[0] != "(")
        given = [part for operand in operands if operand[0] == "(" for part in parts(operand) if part]
        return f"{callee}((void*[]){{{', '.join(given)}}});"
    if name in ("ld", "st"):
        return access(name, options, operands)
    kind, (target, *sources) = options[-1], operands
    if name == "mov" and target[0] == "{":
        return "".join(assign("b32", part, f"{word(sources[0])} >> {32 * i}") for i, part in enumerate(parts(target)))
    if name == "mov" and sources[0][0] == "{":
        return assign(kind, target, "{} | (u64){} << 32".format(*(value("b32", part) for part in parts(sources[0]))))
    values = [value(kind, source) for source in sources]
    if name == "setp":
        return assign("pred", target, comparison(options[0], *values))
    if name == "cvt":
        return assign(options[-2], target, f"{ROUNDINGS.get(options[0], '')}({values[0]})")
    bits = 1 if kind == "pred" else int(kind[1:])
    wide = f"{kind[0].replace('b', 'u')}{2 * bits}"
    if "wide" in options:
        values, kind = [f"({wide}){given}" for given in values[:2]] + [value(wide, last) for last in sources[2:]], wide
    if name == "selp":
        values[2] = word(sources[2])
    if "cc" in options or name in ("addc", "subc"):
        total = f"(u128){values[0]} {'+' if name[0] == 'a' else '-'} ".replace("(s", "(u") + values[1].replace(
            "(s", "(u"
        )
        total += f" {'+' if name[0] == 'a' else '-'} carry" if name[-1] == "c" else ""
        return f"{{ u128 total = {total}; carry = total >> {bits} & 1; {assign(kind, target, 'total')} }}"
    formula = FORMULAS.get(f"{name}.{options[0]}") or FORMULAS[name]
    return assign(kind, target, formula.format(*values, t=kind, n=bits, u=f"u{bits}", w=wide))


def statement(text: str) -> str:
    if found := re.fullmatch(r"\.reg \.\w+ (%?\w+)(?:<(\d+)>)?", text):
        names = [f"{found[1]}{number}" for number in range(int(found[2]))] if found[2] else [found[1]]
        return f"u64 {', '.join(names).replace('%', '_')};"
    if found := re.fullmatch(VARIABLE + r"(?: = (.*))?", text):
        space, kind, name, size, contents = found.groups()
        storage = "static" if space in ("shared", "global") else ""
        start = f" = {{{contents.strip('{}')}}}" if contents else ""
        return f"{storage} _Alignas(16) {kind} {name}{size or '[1]'}{start};"
    if found := re.fullmatch(r"@(!?)(%\w+) (.*)", text):
        return f"if ({found[1]}{word(found[2])}) {{ {instruction(found[3])} }}"
    return "" if text.startswith(".pragma") else instruction(text)


def translate(ptx: str) -> str:
    ptx = re.sub(r"//.*|^\.(version|target|address_size).*|\.visible|\.noreturn", "", ptx, flags=re.MULTILINE)
    ptx = re.sub(r"\s+", " ", ptx)
    lines = [PRELUDE]
    pattern = r"\s*(?:(\.(?:entry|func) (?:\([^)]*\) )?([\w$]+) ?\([^)]*\)) ?([{;])|([{}]|[\w$]+:)|([^;]+);)"
    for heading, name, opening, mark, text in re.findall(pattern, ptx):
        if heading:
            lines.append(f"void {name}(void** given) {opening}")
        if opening == "{":
            lines.append("u64 carry = 0;")
            for position, (_, _, parameter, _) in enumerate(re.findall(VARIABLE, heading)):
                lines.append(f"void* {parameter} = given[{position}];")
        lines.append(mark + ";" * mark.endswith(":") if mark else statement(text.strip()) if text else "")
    return "\n".join(lines)


print(translate(sys.stdin.read()))
