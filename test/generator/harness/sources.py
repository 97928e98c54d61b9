"""Spells cases as one source file: a library of exports, or a program of test blocks that print the results."""

from collections.abc import Sequence

from programs.tree import Case, Entry, Input
from programs.types import Number, number_text
from programs.values import SIZE_NAME


def parameter(each: Input) -> str:
    return f"sizer: Tensor[{SIZE_NAME}]" if each.name == SIZE_NAME else f"{each.name}: {each.type}"


def argument(each: Input, seed: int) -> str:
    value = f"{each.name}_{seed}[call]"
    return f"zeros({value})" if each.name == SIZE_NAME else value


def function(entry: Entry, copies_temporaries: bool) -> str:
    parameters = ", ".join(map(parameter, entry.inputs))
    size_names = f"[{SIZE_NAME}]" if entry.has_size_name else ""
    # The annotations settle the types of an export's buffers.
    named = ", ".join(f"r{i}: {result.type.with_size(SIZE_NAME)}" for i, result in enumerate(entry.results))
    body = entry.body.text(copies_temporaries) + "\n" if entry.body.parts else ""
    results = ", ".join(result.text for result in entry.results)
    return f"fn {entry.name}{size_names}({parameters}) -> ({named}):\n{body}    return {results}"


def nested(numbers: Sequence[Number], shape: Sequence[int]) -> str:
    if len(shape) == 1:
        return f"[{', '.join(map(number_text, numbers))}]"
    step = len(numbers) // shape[0]
    return f"[{', '.join(nested(numbers[start : start + step], shape[1:]) for start in range(0, len(numbers), step))}]"


def table(each: Input) -> str:
    text = nested([number for call in each.calls for number in call], (len(each.calls), *each.type.sizes))
    return text if each.type.element in ("f64", "i64", "bool") else f"astype({text}, {each.type.element})"


def test_block(entry: Entry, seed: int) -> str:
    names = [f"r{position}" for position in range(len(entry.results))]
    formats = [".17g" if result.type.is_float else "d" for result in entry.results]
    printed = " ".join(f"{{{name}:{spec}}}" for name, spec in zip(names, formats, strict=True))
    arguments = ", ".join(argument(each, seed) for each in entry.inputs)
    lines = [
        f'test "{entry.name}":',
        f"    for call in 0..arg(0, {entry.call_count}):",  # so that no input is known at compile time
        f"        let {', '.join(names)} = {entry.name}({arguments})",
        f'        print(f"{printed}")',
    ]
    return "\n".join(lines)


def source(cases: Sequence[Case], as_library: bool, copies_temporaries: bool = False) -> str:
    pieces = []
    for case in cases:
        if case.definitions.parts:
            pieces.append(case.definitions.text(copies_temporaries))
        functions = [function(entry, copies_temporaries) for entry in case.entries]
        if as_library:
            pieces += [f"export {text}" for text in functions]
            continue
        inputs = {each.name: each for entry in case.entries for each in entry.inputs}
        tables = "\n".join(f"let {name}_{case.seed} = {table(each)}" for name, each in inputs.items())
        pieces += [*functions, tables, *(test_block(entry, case.seed) for entry in case.entries)]
    return "\n\n".join(pieces) + "\n"
